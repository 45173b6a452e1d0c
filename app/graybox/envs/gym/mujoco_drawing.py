"""Drawing a MuJoCo robot in 2D. MuJoCo's renderer needs OpenGL, which servers and threads lack."""

import logging
from typing import Any

import cv2
import numpy as np

from graybox.spaces.arrays import Array, Image

_HEIGHT, _WIDTH = 400, 600
_PLANE, _CAPSULE, _CYLINDER, _BOX = 0, 3, 5, 6
_HINGE = 3
_GROUND, _OUTLINE, _LIMB = (190, 195, 206), (92, 66, 40), (202, 152, 101)


def is_robot(env: Any) -> bool:
    return any(kind.__name__ == "MujocoEnv" for kind in type(env.unwrapped).__mro__)


def hush_mujoco() -> None:
    """Send MuJoCo's warnings to `logging`.

    MuJoCo would otherwise print each one for each copy of a robot, and leave a log file behind.
    """
    import mujoco

    mujoco.set_mju_user_warning(logging.getLogger("mujoco").info)


def draw_robot(robot: Any) -> Image:
    """Draw a robot from the side, or from above if it bends only around the vertical.

    The camera follows the robot.
    """
    model, data = robot.model, robot.data
    from_above = bool((abs(model.jnt_axis[model.jnt_type == _HINGE, 2]) > 0.99).all())
    axes = [0, 1 if from_above else 2]
    metres = 5.0 if from_above else 2.6
    middle = data.subtree_com[0][axes] * [1, from_above] + [0, 0.95 * (not from_above)]
    pixels_per_metre = _HEIGHT / metres

    def to_pixel(point: Array) -> list[int]:
        pixel = (point - middle) * [1, -1] * pixels_per_metre + [_WIDTH / 2, _HEIGHT / 2]
        return list(map(round, pixel.clip(-1e4, 1e4)))

    picture: Image = np.full((_HEIGHT, _WIDTH, 3), 255, np.uint8)
    marks = np.arange(-8, 9) / 2
    for x in marks + round(middle[0]):
        for y in marks + round(middle[1]) if from_above else [-0.08]:
            cv2.circle(picture, to_pixel(np.array([x, y])), 3, _GROUND, -1, cv2.LINE_AA)
    if not from_above:
        floor = to_pixel(np.zeros(2))[1]
        cv2.line(picture, (0, floor), (_WIDTH, floor), _GROUND, 2)

    for kind, size, centre, rotation in zip(
        model.geom_type, model.geom_size, data.geom_xpos, data.geom_xmat, strict=True
    ):
        if kind == _PLANE:
            continue
        # Every part is a rod with round ends; a sphere is one of no length.
        along, radius = (
            rotation.reshape(3, 3)[:, 2] * size[1] * (kind in (_CAPSULE, _CYLINDER)),
            size[0],
        )
        if kind == _BOX:
            along, radius = rotation.reshape(3, 3)[:, size.argmax()] * size.max(), size.min()
        ends = to_pixel((centre - along)[axes]), to_pixel((centre + along)[axes])
        width = int(np.clip(2 * radius * pixels_per_metre, 4, _HEIGHT))
        cv2.line(picture, *ends, _OUTLINE, width, cv2.LINE_AA)
        cv2.line(picture, *ends, _LIMB, width - 3, cv2.LINE_AA)
    return picture
