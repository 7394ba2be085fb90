@tool
extends EditorPlugin
## Starts the runner inside the editor, which runs no main scene.

const Runner = preload("runner.gd")


func _ready() -> void:
	add_child(Runner.new())
