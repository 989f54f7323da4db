"""The self-test that `spar doctor` runs, which checks that each guard works on this host."""
