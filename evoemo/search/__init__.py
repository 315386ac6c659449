"""Ask/tell optimizers and their operators."""
