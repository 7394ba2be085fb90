extends RefCounted
## Reads the process's memory, and tells a leak from a cache that fills.

## How much each figure may grow. The allocator keeps some of what it is given back. The slack does
## not grow with the run, so a longer one finds a slower leak.
const SLACK = {objects = 0, video_mb = 1.0, engine_mb = 2.0, process_mb = 32.0}
## With fewer readings, caches still fill in the second quarter.
const ENOUGH_FOR_A_TREND = 60


static func read():
	_trim_heap()
	return {
		objects = Performance.get_monitor(Performance.OBJECT_COUNT),
		video_mb = Performance.get_monitor(Performance.RENDER_VIDEO_MEM_USED) / 1e6,
		engine_mb = OS.get_static_memory_usage() / 1e6,
		process_mb = _resident_megabytes(),
	}


## The middle value of the second, third and last quarter. Caches fill in the first. A full cache
## drops half of its tiles at once, so the highest and lowest values would hide a leak of that size.
static func quarters(values):
	var middles = []
	for quarter in [1, 2, 3]:
		var part = values.slice(values.size() * quarter / 4, values.size() * (quarter + 1) / 4)
		part.sort()
		# Of two middle values, the one by which a passing rise does not count as growth.
		middles.append(part[(part.size() - int(quarter > 1)) / 2])
	return middles


static func is_flat(values, slack):
	var middles = quarters(values)
	# The allocator takes its slack in a few steps, and a leak grows in every quarter.
	var least_rise = minf(middles[1] - middles[0], middles[2] - middles[1])
	var climbs = values.size() >= ENOUGH_FOR_A_TREND and least_rise > slack / 4.0
	return middles[2] <= middles[0] + slack and not climbs


## In a drawn soak, a library that xtask preloads answers by deleting this file.
static func _trim_heap():
	var request = OS.get_environment("TRIM_HEAP")
	if request:
		FileAccess.open(request, FileAccess.WRITE).close()
		while FileAccess.file_exists(request):
			OS.delay_msec(5)


## The engine does not count what Rust allocates. Only Linux tells the whole.
static func _resident_megabytes():
	var status = FileAccess.open("/proc/self/status", FileAccess.READ)
	while status and not status.eof_reached():
		var line = status.get_line()
		if line.begins_with("VmRSS"):
			return line.to_int() / 1000.0
	return 0.0
