"""Values the actions in a position. Both house:expert and Spar's game review use this."""
