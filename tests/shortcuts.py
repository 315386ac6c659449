"""What tests leave out, because it takes long and few of them look at it."""

import os

from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from evoemo.models import client

DRAWN = "EVOEMO_TEST_DRAWS"


def take_shortcuts():
    """Every plot is still built, but only painted in a test with the `drawn` fixture.

    Retries wait a tenth as long. Nothing waits for the disk, since only a power cut would show that.
    """
    paint, backoff = FigureCanvasAgg.print_png, client._BACKOFF

    def print_png(canvas, file, **options):
        paint(canvas, file, **options) if DRAWN in os.environ else Image.new("1", (1, 1)).save(file, "png")

    os.fsync = lambda _: None
    FigureCanvasAgg.print_png, client._BACKOFF = print_png, lambda state: backoff(state) / 10
