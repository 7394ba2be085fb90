extends SceneTree
## Gives a project an empty cache of script docs. Without one the editor makes it on a thread, and
## with few scripts it may join that thread before it has finished starting it, which aborts.

const FOLDER = "res://.godot/editor"


func _initialize() -> void:
	var cache := Resource.new()
	cache.set_meta("classes", [])
	DirAccess.make_dir_recursive_absolute(FOLDER)
	quit(ResourceSaver.save(cache, FOLDER.path_join("editor_script_doc_cache.res")))
