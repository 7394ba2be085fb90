extends "res://tests/support/test_case.gd"
## Runs the examples that users read. docs/development.md has the convention.

const RUNS = ["headless"]
const Folders = preload("res://tests/support/folders.gd")
const Samples = preload("samples.gd")
const SCENE = 'extends "res://tests/manual/example_scene.gd"\n'


func test_the_manuals_examples_run():
	# The tutorial's scripts need its scene, which test_tutorial.gd builds.
	var others = pages().filter(func(file): return file.get_file() != "tutorial.md")
	await run_all(blocks(others, "gdscript"))


func test_the_help_pages_examples_run():
	var sources = Folders.files(plan.checkout.path_join("rust/extension/src"))
	await run_all(blocks(sources, "gdscript"))


func test_the_manuals_shaders_compile():
	var found = blocks(pages(), "(?:gdshader|glsl)")
	for title in found:
		if "shader_type" in found[title]:
			var path = "res://scratch/%s.gdshader" % title
			Folders.write(path, found[title])
			check(load(path).get_rid().is_valid(), title)
	if not has_checked:
		skip("the manual has no whole shader")


## No C# can be run here, but its calls name our members in strings.
func test_the_csharp_examples_use_listed_names():
	var listing = FileAccess.get_file_as_string(plan.checkout.path_join("tests/api/listing.txt"))
	var code = "".join(blocks(pages(), "csharp").values())
	var use = r'(?:\b(?:Call|Get|Set|Connect|Instantiate)\(|StringName \w+ = |", )"(\w+)"'
	for found in RegEx.create_from_string(use).search_all(code):
		var entry = r"(?m)(^|func |var |const |signal )%s\b" % found.get_string(1)
		check(RegEx.create_from_string(entry).search(listing) != null, found.get_string(1))


func pages():
	var files = Folders.files(plan.checkout.path_join("docs"))
	files.append(plan.checkout.path_join("README.md"))
	return files.filter(func(file): return file.ends_with(".md") and FileAccess.file_exists(file))


## The code of each fenced block, by its file and line. A fence may be indented or in a doc comment.
func blocks(files, language):
	var fence = RegEx.create_from_string(r"(?ms)^([ /]*)```%s\n(.*?)^\1```" % language)
	var found = {}
	for file in files:
		var text = FileAccess.get_file_as_string(file)
		var page = file.get_slice("/src/", 1) if file.ends_with(".rs") else file.get_file()
		for block in fence.search_all(text):
			var margin = block.get_string(1)
			var lines = Array(block.get_string(2).split("\n"))
			lines = lines.map(func(line): return line.substr(margin.length()).replace("    ", "\t"))
			var line = text.left(block.get_start()).count("\n") + 1
			found["%s_%d" % [page.validate_node_name(), line]] = "\n".join(lines)
	return found


func run_all(examples):
	check(not examples.is_empty(), "there are examples")
	for title in examples:
		var path = "res://scratch/%s.gd" % title
		Folders.write(path, as_script(Samples.provide(examples[title])))
		var script = load(path)
		if check(script != null and script.can_instantiate(), title + " parses"):
			await run(script.new(), title)


func as_script(code):
	if RegEx.create_from_string(r"^(extends|@tool|class_name)").search(code):
		return code
	if "\nfunc " in "\n" + code:
		return SCENE + code
	return SCENE + "func _example():\n" + code.indent("\t")


func run(example, title):
	if example is not Node:
		return
	add_child(example)
	if example.has_method("_example"):
		var ended = []
		var play = func(): ended.append(await example._example())
		play.call()
		await until(func(): return not ended.is_empty(), title + " ends", 30.0)
	# Settings are read, and complained of, in the frames that follow.
	await physics_frames(3)
	example.free()
