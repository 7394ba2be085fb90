@tool
extends RefCounted
## The add-on's public classes and members, as the engine sees them.

const ADDON = "res://addons/wandering_terrain"


static func classes():
	var names = Array(ClassDB.get_class_list()).filter(
		func(title): return ClassDB.class_get_api_type(title) == ClassDB.API_EXTENSION
	)
	# The editor's panels are internal, which the engine does not tell a script.
	names = names.filter(func(title): return not ClassDB.is_parent_class(title, "Control"))
	names = names.filter(func(title): return not title.begins_with("_"))
	names.sort()
	return names


## The global classes that are written in GDScript.
static func script_classes():
	return ProjectSettings.get_global_class_list().filter(
		func(entry): return entry.path.begins_with(ADDON)
	)


static func public(members):
	var headings = PROPERTY_USAGE_GROUP | PROPERTY_USAGE_SUBGROUP | PROPERTY_USAGE_CATEGORY
	var listed = members.filter(func(it): return not it.get("usage", 0) & headings)
	return listed.filter(func(it): return it.name[0] not in "_@")


static func properties(title):
	return public(ClassDB.class_get_property_list(title, true))


static func signals(title):
	return public(ClassDB.class_get_signal_list(title, true))


## Without the getters and setters that every property has.
static func methods(title):
	var accessors = []
	for property in ClassDB.class_get_property_list(title, true):
		accessors.append(str(ClassDB.class_get_property_getter(title, property.name)))
		accessors.append(str(ClassDB.class_get_property_setter(title, property.name)))
	var all = public(ClassDB.class_get_method_list(title, true))
	return all.filter(func(method): return method.name not in accessors)
