from types import SimpleNamespace

from scidiagedit.mining import forecast
from scidiagedit.mining.recipe import Recipe
from scidiagedit.mining.sources import read_sources


def test_the_time_left_goes_by_the_yield_and_the_pace_so_far(monkeypatch):
    times = iter([0, 600, 1200, 1800])
    monkeypatch.setattr(forecast, "time", SimpleNamespace(monotonic=lambda: next(times)))
    headway = forecast.Headway(Recipe(tasks=100, max_papers=650))
    assert [headway.line(*done) for done in ((0, 50), (20, 100), (103, 150))] == [
        "0 of 100 tasks, from 50 papers (0.00 a paper); at most 2 h 0 min left",
        "20 of 100 tasks, from 100 papers (0.20 a paper); about 1 h 20 min left",
        "100 of 100 tasks, from 150 papers (0.69 a paper)",
    ]


def test_local_files_need_no_request_and_a_task_a_few(tmp_path, monkeypatch):
    for number in (1, 2):
        (tmp_path / f"2401.00001v{number}.pdf").write_bytes(b"%PDF-")
    assert forecast.forecast(read_sources([tmp_path]), 1).requests == 0
    monkeypatch.setenv("SCIDIAGEDIT_ARXIV_URL", "http://127.0.0.1:1")
    assert forecast.forecast(read_sources(["2401.00002_a_1_2", "2401.00002_b_1_2"]), 1).requests == 5
