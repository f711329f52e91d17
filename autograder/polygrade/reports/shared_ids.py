"""Whose notebook asked for the numbers of an id that is someone else's, or that another used."""

import itertools
from collections import defaultdict

from polygrade.model.standing import Standing
from polygrade.system.terminal import first_few

_IDS_BY_ACCIDENT = 2


def shared_ids(standings: list[Standing]) -> dict[str, list[str]]:
    """Sentences, by student. The members of a group may share an id."""
    users, owners = defaultdict(list), defaultdict(list)
    for standing in standings:
        for typed in standing.typed_ids:
            users[typed].append(standing)
    if not users:
        return {}
    from polycheck.dealing import plain_id  # loads numpy, which a plain course can do without

    for standing in standings:
        for own in {plain_id(standing.student), plain_id(standing.name)}:
            owners[own].append(standing)
    found = defaultdict(list)
    for standing in (s for s in standings if len(s.typed_ids) > _IDS_BY_ACCIDENT):
        found[standing.student].append(f"It has had {len(standing.typed_ids)} different ids.")
    for typed, typists in users.items():
        for standing in typists:
            is_theirs = any(_is_one_work(standing, owner) for owner in owners[typed])
            if owners[typed] and not is_theirs:
                text = f"It has the id `{typed}`, which is that of {owners[typed][0].who}."
                found[standing.student].append(text)
            elif others := _first_others(standing, typists):
                found[standing.student].append(f"Its id `{typed}` is also in the work of {others}.")
    return found


def _is_one_work(one: Standing, other: Standing) -> bool:
    return one.student == other.student or bool(one.group and one.group == other.group)


def _first_others(standing: Standing, typists: list[Standing]) -> str:
    others = (other.who for other in typists if not _is_one_work(standing, other))
    return first_few(list(itertools.islice(others, 5)))
