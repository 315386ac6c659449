from hypothesis import given
from hypothesis import strategies as st

from evoemo.models.local.prefixes import PrefixTree


@given(st.lists(st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=6), max_size=4), max_size=12))
def test_a_slot_only_ever_stands_for_the_prefix_it_was_filled_with(steps):
    tree, content = PrefixTree(12), {}
    for texts in steps:
        tree.next_step()
        paths = []
        for text in texts:
            path = tree.find(text)
            known = len(path)
            tree.extend(path, text[known:])
            content |= {slot: text[: place + 1] for place, slot in enumerate(path) if place >= known}
            paths.append(path)
        assert not texts or len(paths[0]) == len(texts[0])  # the oldest job always gets on
        for text, path in zip(texts, paths, strict=True):
            assert [content[slot] for slot in path] == [text[: place + 1] for place in range(len(path))]
