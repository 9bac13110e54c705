"""Outlines of the land, as rings of [longitude, latitude] that can be filled on a flat map."""

import json
from itertools import accumulate, pairwise

Ring = list[list[float]]


def make_land(files: dict[str, bytes]) -> list[Ring]:
    topology = json.loads(files["land-110m.json"])
    (x_scale, y_scale), (x_start, y_start) = topology["transform"]["scale"], topology["transform"]["translate"]
    # TopoJSON stores each arc as whole-number steps from its previous point.
    arcs = [
        [
            [x * x_scale + x_start, y * y_scale + y_start]
            for x, y in accumulate(steps, lambda point, step: [point[0] + step[0], point[1] + step[1]])
        ]
        for steps in topology["arcs"]
    ]
    rings = []
    for outline, *_lakes in topology["objects"]["land"]["geometries"][0]["arcs"]:
        ring = [point for index in outline for point in (arcs[index] if index >= 0 else arcs[~index][::-1])]
        rings += split_at_date_line([[round(lon, 2), round(lat, 2)] for lon, lat in ring])
    return rings


def split_at_date_line(ring: Ring) -> list[Ring]:
    """Cut a ring wherever it jumps from one edge of the map to the other."""
    pieces = [[ring[0]]]
    for before, after in pairwise(ring):
        if abs(after[0] - before[0]) > 180:
            edge = 180.0 if before[0] > 0 else -180.0
            crossing = before[1] if before[0] == edge else after[1]
            pieces[-1].append([edge, crossing])
            pieces.append([[-edge, crossing]])
        pieces[-1].append(after)
    if len(pieces) > 1:
        pieces[0] = pieces.pop() + pieces[0]
    for piece in pieces:
        if abs(piece[-1][0] - piece[0][0]) == 360:  # Antarctica goes right round: close it along the pole
            piece += [[piece[-1][0] * share, -90.0] for share in (1, 0.5, 0, -0.5, -1)]
    closed = ([*piece, piece[0]] for piece in pieces)
    tidy = ([piece[0], *(after for before, after in pairwise(piece) if after != before)] for piece in closed)
    return [piece for piece in tidy if len(piece) > 3]
