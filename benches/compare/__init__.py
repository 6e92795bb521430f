"""Times Alala beside its peers. Start it with `benches/run`, which installs them."""
