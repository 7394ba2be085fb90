extends "res://tests/support/test_case.gd"
## Holds the add-on to listing.txt: users' scenes, scripts and shaders are written against it.

const RUNS = ["headless"]
const Api = preload("res://tests/support/api.gd")
const Folders = preload("res://tests/support/folders.gd")
const UNIFORM = r"(?m)^\s*(?:instance |global )?uniform\s+(?:\w+p )?+(\w+)\s+([a-z]\w*)([^;]*);"


func test_the_public_api_is_as_listed():
	var path = plan.checkout.path_join("tests/api/listing.txt")
	var listed = Array(FileAccess.get_file_as_string(path).split("\n", false))
	var present = class_lines() + script_lines() + file_lines()
	var added = present.filter(func(line): return line not in listed)
	check(not present.is_empty(), "the add-on is loaded")
	for line in listed:
		check(line in present, "removed or changed: " + line)
	if plan.options.get("add", false):
		listed += added
		listed.sort()
		Folders.write(path, "\n".join(listed) + "\n")
		print("Added %d lines to %s" % [added.size(), path])
	else:
		check(added.is_empty(), "Run `cargo xtask api` to list:\n" + "\n".join(added))


## Users' scenes name a script by its UID, which must therefore outlast an update.
func test_every_script_ships_with_its_uid():
	for path in Folders.files(plan.checkout.path_join("godot_project/addons/wandering_terrain")):
		if path.ends_with(".gd"):
			check(FileAccess.file_exists(path + ".uid"), path.get_file())


func class_lines():
	var lines = []
	for title in Api.classes():
		lines.append("%s extends %s" % [title, ClassDB.get_parent_class(title)])
		var default = func(property):
			return ClassDB.class_get_property_default_value(title, property)
		lines += members(
			title, Api.properties(title), default, Api.methods(title), Api.signals(title)
		)
		for constant in ClassDB.class_get_integer_constant_list(title, true):
			var value = ClassDB.class_get_integer_constant(title, constant)
			lines.append("%s const %s = %d" % [title, constant, value])
	return lines


func script_lines():
	var lines = []
	for entry in Api.script_classes():
		var script = load(entry.path)
		lines.append("%s extends %s" % [entry.class, entry.base])
		var instance = script.new()
		lines += members(
			entry.class,
			Api.public(script.get_script_property_list()),
			instance.get,
			Api.public(script.get_script_method_list()),
			Api.public(script.get_script_signal_list())
		)
		instance.free()
	return lines


func members(title, properties, default, methods, signals):
	var lines = []
	for property in properties:
		var value = var_to_str(default.call(property.name)).replace("\n", " ")
		lines.append("%s var %s: %s = %s" % [title, property.name, type_of(property), value])
	for method in methods:
		var kind = "static func" if method.flags & METHOD_FLAG_STATIC else "func"
		lines.append("%s %s %s -> %s" % [title, kind, signature(method), type_of(method.return)])
	for each in signals:
		lines.append("%s signal %s" % [title, signature(each)])
	return lines


func signature(method):
	var parts = method.args.map(func(it): return "%s: %s" % [it.name, type_of(it)])
	for i in method.default_args.size():
		parts[-1 - i] += " = " + var_to_str(method.default_args[-1 - i]).replace("\n", " ")
	return "%s(%s)" % [method.name, ", ".join(parts)]


func type_of(info):
	if info.type == TYPE_NIL:
		return "Variant" if info.usage & PROPERTY_USAGE_NIL_IS_VARIANT else "void"
	if info.hint == PROPERTY_HINT_ARRAY_TYPE:
		return "Array[%s]" % info.hint_string
	return str(info.class_name) if info.class_name else type_string(info.type)


## Which libraries are there depends on the machine, and only a package has the licence texts.
func file_lines():
	var lines = []
	var uniform = RegEx.create_from_string(UNIFORM)
	for path in Folders.files(Api.ADDON):
		var file = path.trim_prefix(Api.ADDON + "/")
		var is_note = file.get_extension() in ["uid", "import", "txt"]
		if file.begins_with("bin/") or "/_" in path or is_note:
			continue
		lines.append("file " + file)
		if file.get_extension().begins_with("gdshader"):
			for found in uniform.search_all(FileAccess.get_file_as_string(path)):
				var default = found.get_string(3).split("=").slice(1)
				var line = "%s uniform %s: %s" % [file, found.get_string(2), found.get_string(1)]
				lines.append(line + (" = " + default[0].strip_edges() if default else ""))
	return lines
