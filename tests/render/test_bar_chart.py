from datetime import date

from traceviz.render.bar_chart import bar_chart


def test_a_day_with_nothing_keeps_its_room_and_the_levels_are_round():
    chart = bar_chart({date(2026, 3, 10): 15, date(2026, 3, 1): 70}, label="{:g}".format)
    assert [(bar.start.day, round(bar.x), bar.height) for bar in chart.bars] == [
        (1, 1, 87.5),
        (10, 91, 18.75),
    ]
    assert chart.levels == [(100, "0"), (75, "20"), (50, "40"), (25, "60"), (0, "80")]


def test_a_small_value_shows_and_zero_does_not_however_far_apart():
    chart = bar_chart({date.min: 1, date(2026, 3, 1): 0, date.max: 10**9})
    assert [bar.height for bar in chart.bars] == [1, 0, 100]
    assert all(bar.width > 0.1 for bar in chart.bars)
    assert len(chart.dates) == 4
    assert bar_chart({date.min: 0}).bars[0].height == 0
