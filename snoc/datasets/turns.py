"""How an EXIF orientation turns a photo's stored pixels upright, and the boxes on them."""

from typing import NamedTuple

from PIL.Image import Transpose

Corners = tuple[float, float, float, float]  # left, top, right, bottom


class Turn(NamedTuple):
    """First the axes may swap, and then each may be mirrored."""

    method: Transpose
    swaps: bool = False
    mirrors_x: bool = False
    mirrors_y: bool = False

    def size(self, width: int, height: int) -> tuple[int, int]:
        return (height, width) if self.swaps else (width, height)

    def box(self, stored: Corners, width: float, height: float) -> Corners:
        """Where a box comes to lie, on a photo that is stored with this width and height."""
        left, top, right, bottom = stored
        if self.swaps:
            left, top, right, bottom, width, height = top, left, bottom, right, height, width
        if self.mirrors_x:
            left, right = width - right, width - left
        if self.mirrors_y:
            top, bottom = height - bottom, height - top
        return left, top, right, bottom


TO_UPRIGHT = {  # by EXIF orientation
    2: Turn(Transpose.FLIP_LEFT_RIGHT, mirrors_x=True),
    3: Turn(Transpose.ROTATE_180, mirrors_x=True, mirrors_y=True),
    4: Turn(Transpose.FLIP_TOP_BOTTOM, mirrors_y=True),
    5: Turn(Transpose.TRANSPOSE, swaps=True),
    6: Turn(Transpose.ROTATE_270, swaps=True, mirrors_x=True),
    7: Turn(Transpose.TRANSVERSE, swaps=True, mirrors_x=True, mirrors_y=True),
    8: Turn(Transpose.ROTATE_90, swaps=True, mirrors_y=True),
}
