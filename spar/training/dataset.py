"""Turns replays into arrays with one row for each decision."""

import zipfile
from collections.abc import Collection, Iterable
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from matches.replay import Action, Playback, Replay, RoundRecord
from spades.encoding import (
    ACTION_COUNT,
    OBSERVATION_SIZE,
    encode_action,
    encode_mask,
    encode_observation,
)
from spar.replay_input import is_same_bot
from spar.training.arguments import RewardKind
from spar.training.rewards import reward_seats

# These two are kept with eight numbers to a byte until they are written.
_BIT_COLUMNS = {"observation": OBSERVATION_SIZE, "action_mask": ACTION_COUNT}
_ROW = np.dtype(
    [
        ("action", np.int64),
        ("reward", np.float32),
        ("game", np.int32),
        ("round", np.int16),
        ("seat", np.int8),
        ("bot", np.int32),
    ]
)


class Dataset:
    """If `wanted_bots` has any names, only the decisions of those bots are kept."""

    def __init__(self, wanted_bots: Collection[str], reward: RewardKind) -> None:
        self._wanted_bots, self._reward = wanted_bots, reward
        self.row_count = 0
        self.replays: list[str] = []  # Those that have rows.
        self.bots: dict[str, int] = {}  # Every name that was seen, and its index.
        self._rows: list[NDArray[Any]] = []
        self._bits: dict[str, list[NDArray[np.uint8]]] = {name: [] for name in _BIT_COLUMNS}

    def add(self, name: str, replay: Replay) -> None:
        """Add a game. If it breaks the rules, raise ReplayError and add no row."""
        bots = [self.bots.setdefault(seat.name, len(self.bots)) for seat in replay.seats]
        wanted = [self._is_wanted(seat.name) for seat in replay.seats]
        if not any(wanted):
            return
        playback = Playback(replay)
        game, observations, masks, decisions, rewards = playback.game, [], [], [], {}
        for event in playback:
            # After a fault, the referee acts for the seat.
            if isinstance(event, Action) and wanted[event.seat]:
                if event.seat not in game.forfeited:
                    request = game.round.view(event.seat)
                    request |= {"type": event.type, "legal": game.round.legal_actions()}
                    observations.append(bytes(encode_observation(replay.rules, request)))
                    masks.append(bytes(encode_mask(request)))
                    decisions.append((event, game.round.number))
            elif isinstance(event, RoundRecord):
                rewards[game.round.number] = reward_seats(game, self._reward)
        if self._reward == "win":
            rewards = dict.fromkeys(range(len(replay.rounds) + 1), reward_seats(game, "win"))
        # Only the last round can lack a reward, when a fault cut it short.
        rows = [
            (
                encode_action(event.action),
                rewards[number][event.seat],
                len(self.replays),
                number,
                event.seat,
                bots[event.seat],
            )
            for event, number in decisions
            if number in rewards
        ]
        if rows:
            self.replays.append(name)
            self.row_count += len(rows)
            self._rows.append(np.array(rows, _ROW))
            for array, lines in zip(_BIT_COLUMNS, (observations, masks), strict=True):
                bits = np.frombuffer(b"".join(lines[: len(rows)]), np.uint8)
                self._bits[array].append(np.packbits(bits.reshape(len(rows), -1), axis=1))

    def _is_wanted(self, name: str) -> bool:
        return not self._wanted_bots or any(is_same_bot(each, name) for each in self._wanted_bots)

    def save(self, file: IO[bytes]) -> None:
        """Write an .npz file. `np.savez` would need all the observations unpacked in memory."""
        rows = np.concatenate(self._rows)
        arrays = {name: rows[name] for name in _ROW.names or ()}
        arrays |= {"replays": np.array(self.replays), "bots": np.array(list(self.bots))}
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, columns in _BIT_COLUMNS.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    _write_bits(member, self._bits[name], (self.row_count, columns))
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array)


def _write_bits(
    file: IO[bytes], packed: Iterable[NDArray[np.uint8]], shape: tuple[int, int]
) -> None:
    header = {"descr": np.dtype(np.int8).str, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, header)
    for rows in packed:
        file.write(np.unpackbits(rows, axis=1, count=shape[1]).tobytes())
