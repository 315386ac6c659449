"""The confusion matrix of commanded against expressed states."""

import numpy as np
from matplotlib.figure import Figure

from evoemo.evolution.reader import RunReader
from evoemo.reports import expression_words
from evoemo.reports.figures import grid_scale, label_grid, new_figure, provenance


def expression_plots(run: RunReader) -> dict[str, Figure]:
    if not (found := run.expression):
        return {}
    rows, columns = expression_words.rows_of(found), [*found.uncommanded]
    counts = np.array([[*row.values()] for row in rows.values()])
    shares, scale = counts / counts.sum(axis=1, keepdims=True), grid_scale(columns)
    caption = f"{provenance([run])} {expression_words.describe_match(found)} A box marks a match."
    figure = new_figure(caption, (7 * scale, 2.6 + 0.38 * len(rows)))
    axes = figure.subplots()
    axes.imshow(shares, cmap="Purples", vmin=0, vmax=1.9, aspect="auto")
    cells = (
        (f"{share:.0%}", row == column)
        for row, own in zip(rows, shares, strict=True)
        for column, share in zip(columns, own, strict=True)
    )
    label_grid(
        axes, [f"{row} ({count:,})" for row, count in zip(rows, counts.sum(axis=1), strict=True)], columns, cells, 9
    )
    axes.set(
        title="Commanded against expressed", xlabel="expressed, as a share of the row", ylabel="commanded (messages)"
    )
    return {"expression": figure}
