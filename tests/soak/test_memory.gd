extends "res://tests/support/test_case.gd"

const RUNS = ["headless"]
const Memory = preload("memory.gd")


## 100 rounds with a cache that fills in 20, and then swings by 60 MB.
func megabytes(leak_in_a_round):
	var cache = func(i): return 3.0 * i if i < 20 else 60.0 + 15.0 * (i % 5)
	return range(100).map(func(i): return 200.0 + cache.call(i) + leak_in_a_round * i)


func test_a_full_cache_is_no_leak_and_hides_none():
	check(Memory.is_flat(megabytes(0.0), Memory.SLACK.process_mb), "the cache alone")
	check(not Memory.is_flat(megabytes(0.4), Memory.SLACK.process_mb), "0.4 MB in each round")
	check(not Memory.is_flat(range(4), Memory.SLACK.objects), "an object in each of four rounds")
