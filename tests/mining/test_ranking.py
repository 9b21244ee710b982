from datetime import date, timedelta
from itertools import count, islice

from scidiagedit.mining.arxiv.entry import Entry, Submission
from scidiagedit.mining.ranking import likeliest_first, promise

DAY = date(2024, 1, 1)


def entry(comment="", days=100, sizes=(), name=""):
    history = tuple(Submission(kilobytes=size) for size in sizes)
    return Entry(name, 2, "", "", "cs.LG", DAY, DAY + timedelta(days), comment, None, history)


def test_comments_dates_and_sizes_say_which_paper_is_likelier():
    comments = ["Updated the main figure", "Camera-ready", "12 pages", "Fixed typos", "Withdrawn by the authors"]
    points = [promise(entry(comment)) for comment in comments]
    assert points == sorted(set(points), reverse=True)
    assert promise(entry("v2: Fig. 3 corrected")) == points[0]
    assert promise(entry("9 pages, 4 figures revised version")) == promise(entry()) > promise(entry(days=2))
    assert promise(entry(sizes=(900, 990))) > promise(entry()) > promise(entry(sizes=(900, 901)))


def test_every_paper_is_tried_in_the_end_and_an_endless_search_is_read_only_as_needed():
    def papers():
        return (entry("Accepted" * (number % 4 == 3), name=str(number)) for number in count())

    assert {each.comment for each in islice(likeliest_first(papers()), 200)} == {"Accepted"}
    assert sorted(int(each.arxiv_id) for each in likeliest_first(islice(papers(), 300))) == list(range(300))
