"""How far the estimates are from the measurements."""

from itertools import combinations

from .estimates import Case

# ClickHouse tracks memory in steps of 4 MiB a thread, so a smaller peak says little.
LEAST_PEAK_MIB = 64
CLEAR_DIFFERENCE = 1.5
WORST_SHOWN = 6

Costs = dict[str, float]


def quantile(values: list[float], share: float) -> float:
    return sorted(values)[min(len(values) - 1, int(share * len(values)))]


def peak_ratios(cases: list[Case], costs: Costs) -> list[tuple[float, Case]]:
    """The estimate over the real figure."""
    return [(case.peak_mib(costs) / case.real.peak_mib, case) for case in cases if case.real.peak_mib > LEAST_PEAK_MIB]


def time_ratios(cases: list[Case], costs: Costs) -> list[tuple[float, Case]]:
    return [(case.ms(costs) / case.real.ms, case) for case in cases]


def question(case: Case) -> tuple[object, ...]:
    """Queries named `question__strategy` are rivals. So are all of a script's that have no such name."""
    return case.real.run, case.real.query.rpartition("__")[0]


def orders(cases: list[Case], costs: Costs) -> list[bool]:
    """For each pair of rivals that clearly differ, whether the estimate finds the faster one."""
    return [
        (a.ms(costs) < b.ms(costs)) == (a.real.ms < b.real.ms)
        for a, b in combinations(cases, 2)
        if question(a) == question(b) and max(a.real.ms, b.real.ms) >= CLEAR_DIFFERENCE * min(a.real.ms, b.real.ms)
    ]


def ranges(cases: list[Case], costs: Costs) -> Costs:
    """What nine real figures in ten lie between, as multiples of their estimates."""
    found = {}
    for figure, ratios in [("peak", peak_ratios(cases, costs)), ("time", time_ratios(cases, costs))]:
        multiples = [1 / ratio for ratio, _ in ratios]
        found[f"{figure}_low"] = min(1.0, quantile(multiples, 0.05))
        found[f"{figure}_high"] = max(1.0, quantile(multiples, 0.95))
    return found


def summary(cases: list[Case], costs: Costs) -> str:
    peaks = [abs(ratio - 1) for ratio, _ in peak_ratios(cases, costs)]
    times = [max(ratio, 1 / ratio) for ratio, _ in time_ratios(cases, costs)]
    right = orders(cases, costs)
    return (
        f"peak off by {quantile(peaks, 0.5):.1%} at the median, {sum(peak <= 0.25 for peak in peaks)} of {len(peaks)} "
        f"within 25%; time off by {quantile(times, 0.5):.2f} times at the median, {quantile(times, 0.9):.2f} at 9 in 10; "
        f"{sum(right)} of {len(right)} pairs in order"
    )


def worst(ratios: list[tuple[float, Case]]) -> list[str]:
    furthest = sorted(ratios, key=lambda pair: -max(pair[0], 1 / pair[0]))[:WORST_SHOWN]
    return [
        f"{ratio:.2f} times the real figure: {case.real.query} of {case.real.run.script}" for ratio, case in furthest
    ]
