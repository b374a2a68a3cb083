"""Finds the weights by which counts add up to what was measured, with the least relative error."""

import math

ROUNDS = 400
# An error past this counts in proportion and not squared, so that one odd query does not bend all weights.
OUTLIER = 0.25


def fit(
    rows: list[tuple[dict[str, float], float]], priors: dict[str, float], stiffness: dict[str, float]
) -> dict[str, float]:
    """Each row has counts and a real total."""
    weights = dict(priors)
    totals = [sum(count * weights[kind] for kind, count in counts.items()) for counts, _ in rows]
    for _ in range(ROUNDS):
        # One Gauss-Newton step for the logarithm of each weight in turn.
        for kind, prior in priors.items():
            slope, curvature = stiffness[kind] * math.log(weights[kind] / prior), stiffness[kind]
            for (counts, real), total in zip(rows, totals, strict=True):
                share, error = counts.get(kind, 0.0) * weights[kind] / total, math.log(total / real)
                say = OUTLIER / max(abs(error), OUTLIER)
                slope += say * share * error
                curvature += say * share * share
            change = weights[kind] * math.expm1(max(-0.5, min(0.5, -slope / curvature)))
            weights[kind] += change
            totals = [total + counts.get(kind, 0.0) * change for (counts, _), total in zip(rows, totals, strict=True)]
    return weights
