"""RapidOCR's two networks, run from their own files.

Its own pipeline stretches a picture to fit the network and pads each line to the longest of its batch, so one label's
reading would depend on the others. Here each line is read alone.
"""

import os
from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from scidiagedit.core.bundled import bundled_file

Pixels = cv2.typing.MatLike

DETECTOR, RECOGNISER = "PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx"
DETECTOR_STRIDE = 32
LINE_HEIGHT = 48
# The recogniser was trained on lines that are followed by padding.
LINE_PADDING = 16


def text_probability(picture: Pixels) -> NDArray[np.float32]:
    """For each pixel of an RGB picture, how likely it is to lie in the core of a line of text."""
    height, width = picture.shape[:2]
    padded = cv2.copyMakeBorder(
        picture, 0, -height % DETECTOR_STRIDE, 0, -width % DETECTOR_STRIDE, cv2.BORDER_REPLICATE
    )
    return _run(DETECTOR, _tensor(padded))[0, 0, :height, :width]


def recognise(line: Pixels) -> tuple[str, float]:
    """The text of one upright RGB line, `LINE_HEIGHT` pixels high, and the mean confidence of its characters."""
    steps = _run(RECOGNISER, np.pad(_tensor(line), ((0, 0), (0, 0), (0, 0), (0, LINE_PADDING))))[0]
    best = steps.argmax(axis=1)
    # Class 0 is a blank, and a character lasts until the class changes.
    spans = np.split(np.arange(len(best)), np.flatnonzero(np.diff(best)) + 1)
    found = [(_alphabet()[best[span[0]]], float(steps[span, best[span[0]]].max())) for span in spans if best[span[0]]]
    confidences = [confidence for character, confidence in found if not character.isspace()]
    text = " ".join("".join(character for character, _ in found).replace("℃", "°C").split())
    return text, float(np.mean(confidences)) if confidences else 0.0


def _tensor(picture: Pixels) -> NDArray[np.float32]:
    return np.ascontiguousarray(picture[None, :, :, ::-1].transpose(0, 3, 1, 2), np.float32) / np.float32(127.5) - 1


def _run(model: str, tensor: NDArray[np.float32]) -> NDArray[np.float32]:
    session = _session(model)
    return np.asarray(session.run(None, {session.get_inputs()[0].name: tensor})[0])


@cache
def _alphabet() -> list[str]:
    return ["", *_session(RECOGNISER).get_modelmeta().custom_metadata_map["character"].splitlines(), " "]


@cache
def _session(model: str) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    # Every line has another width, so memory planned for one is of no use for the next.
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(str(bundled_file(model)), options, providers=["CPUExecutionProvider"])
