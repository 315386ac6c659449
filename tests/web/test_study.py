import httpx
from playwright.sync_api import expect

from tests.browsing import move, press, shows
from tests.processes import serving


def take_part(page, code):
    page.get_by_label("Participant").fill(code)
    page.get_by_role("textbox", name="Title").fill(f"Desk of {code}")
    page.get_by_label("Listed price").fill("1000")
    press(page, "Start")
    expect(page.locator("#session")).to_be_visible()
    return page.url


def test_participants_see_only_their_own_and_skip_no_mode(page):
    with serving("simulated", "--study") as address:
        page.goto(address)
        first = take_part(page, "P1")
        page.go_back()
        assert take_part(page, "p1") == first
        shows(page, "#players", "Assigned help: advisor")
        move(page, "Walk away", "", "")
        assert not any(page.is_visible(part) for part in ("#reopen", "#undo", "#delete", "#to-summary"))
        page.click("text=Start another")
        take_part(page, "p1")
        shows(page, "#players", "Assigned help: coach")

        page.click("text=Sign out")
        expect(page.get_by_label("Participant")).to_have_value("")
        expect(page.locator("#earlier")).to_be_hidden()
        take_part(page, "P2")
        for url, refusal in ((first, "only your own"), (f"{address}#summary", "only the researcher")):
            page.goto(url)
            shows(page, "#problem", refusal)
            assert "Desk of" not in page.inner_text("body")
        route = f"{address}api/sessions/{first.split('#')[1]}"
        assert not page.request.post(route, data={"step": 1, "do": "choose", "mode": "none"}).ok
        assert [page.request.get(url).ok for url in (route, f"{address}turns.csv")] == [False, False]


def test_no_program_gets_a_studys_results_or_anothers_negotiation():
    with serving("simulated", "--study") as address, httpx.Client(base_url=address, trust_env=False) as program:
        name = program.post("api/sessions", json={"title": "Desk", "price": 100, "participant": "P1"}).json()["id"]
        route = f"api/sessions/{name}"
        assert [program.get(path).status_code for path in ("turns.csv", "api/summary", route)] == [403, 403, 400]
        assert not any(name in program.get(path).text for path in ("api/sessions", "api/home"))
        assert program.get(route, headers={"X-Participant": "p1"}).is_success
