"""The made-up handles."""

import random
from itertools import product

_FIRST = """amber brisk cedar dusky early fern golden hazel indigo jolly keen lunar maple north
    olive pixel quiet river salty tiny urban velvet wild young zesty"""
_SECOND = """atlas bakery cycles diaries garden kitchen lab motors paws records sketches studio
    trails travels vintage waves workshop yoga"""

_HANDLES = [f"{a}_{b}.synthetic" for a, b in product(_FIRST.split(), _SECOND.split())]
random.Random(0).shuffle(_HANDLES)

INSTAGRAM_HANDLES = _HANDLES[:260]
CHANNEL_HANDLES = _HANDLES[260:290]
SPARE_HANDLES = _HANDLES[290:]
