"""Changes to an input that flipping bytes seldom makes."""

import json

AWKWARD = (
    None,
    True,
    0,
    -1,
    1.5,
    1e308,
    2**53,
    10**400,
    float("nan"),
    "",
    " ",
    "\ud800",
    "\0",
    "a\nb",
    "../a",
)
AWKWARD += ("0001-01-01T00:00:00+14:00", "2026-01-02", [], [[]], [None], [""], {}, {"": {}}, {"a": None})


def reshaped(data, rng):
    """JSON with one value dropped, or replaced by an awkward one or by another of its own. Else None."""
    try:
        top = [json.loads(data)]
    except (ValueError, RecursionError):
        return None
    places = [(top, 0)]
    for holder, key in places:  # It grows as it is walked.
        if isinstance(value := holder[key], dict | list):
            places += [(value, one) for one in (value if isinstance(value, dict) else range(len(value)))]
    (holder, key), (other, other_key) = rng.choice(places), rng.choice(places)
    if holder is not top and rng.random() < 0.15:
        del holder[key]
    else:
        holder[key] = json.loads(json.dumps(rng.choice([rng.choice(AWKWARD), other[other_key]])))
    return json.dumps(top[0]).encode()


def stretched(data, rng, sizes):
    """The input at each size, with one short stretch of it repeated."""
    start = rng.randrange(len(data))
    end = start + rng.choice((1, 1, 2, 3, 5, 8, 20))
    end = data.find(b"\n", start) + 1 or end if rng.random() < 0.2 else end
    return [data[:start] + data[start:end] * (size // (end - start)) + data[end:] for size in sizes]
