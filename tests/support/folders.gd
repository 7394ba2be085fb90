@tool
extends RefCounted
## Folders of files, for tests that read the checkout or build a project.


## Every file below `folder`, as sorted paths that start with it.
static func files(folder):
	var found = []
	for file in DirAccess.get_files_at(folder):
		found.append(folder.path_join(file))
	for child in DirAccess.get_directories_at(folder):
		found += files(folder.path_join(child))
	found.sort()
	return found


static func write(path, text):
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	FileAccess.open(path, FileAccess.WRITE).store_string(text)


static func copy(from, to):
	for file in files(from):
		var target = to + file.trim_prefix(from)
		DirAccess.make_dir_recursive_absolute(target.get_base_dir())
		DirAccess.copy_absolute(file, target)
