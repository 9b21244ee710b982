import pytest

from scidiagedit.core import bundled
from scidiagedit.core.errors import StopRun


@pytest.mark.parametrize("content", [None, b"another font"])
def test_a_font_that_is_missing_or_changed_stops_the_run(monkeypatch, tmp_path, content):
    monkeypatch.setattr(bundled, "FOLDER", tmp_path)
    if content:
        (tmp_path / "matplotlib").mkdir()
        (tmp_path / "matplotlib/cmr10.ttf").write_bytes(content)
    with pytest.raises(StopRun, match=r"cmr10\.ttf is missing or was changed"):
        bundled.bundled_file.__wrapped__("cmr10.ttf")


def test_only_licences_may_have_any_content_and_every_source_has_one():
    notices = [file for file in bundled.manifest() if file.sha256 == bundled.ANY_CONTENT]
    assert not {file.path.suffix for file in notices} & {".ttf", ".otf", ".onnx"}
    assert {file.distribution for file in notices} == {file.distribution for file in bundled.manifest()}
