"""Pack the augmented captioner into a model folder, and caption val and test with it."""

from pipeline import caption
from pipeline.stage.running import Params, run


def main(params: Params) -> None:
    caption.main(params, "fdm")


if __name__ == "__main__":
    run(main)
