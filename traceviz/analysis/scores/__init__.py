"""The scores of a run: health, trend and degradation, and the counts behind them."""
