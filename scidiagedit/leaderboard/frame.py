"""The leaderboard as a pandas table."""

import pandas as pd

from scidiagedit.leaderboard.formats import CSV_COLUMNS, Leaderboard, csv_fields


def as_frame(leaderboard: Leaderboard) -> pd.DataFrame:
    boards = enumerate(leaderboard.boards, start=1)
    rows = [{"board": number, **csv_fields(board, row)} for number, board in boards for row in board.rows]
    return pd.DataFrame(rows, columns=list(CSV_COLUMNS))
