@tool
extends RefCounted
## Speaks to `cargo xtask`, which reads these lines among the engine's own and judges the test.


static func send(event: String, fields: Dictionary = {}) -> void:
	print("@@event ", JSON.stringify(fields.merged({"event": event})))


static func fail(text: String) -> void:
	send("fail", {"text": text})
