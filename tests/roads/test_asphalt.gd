extends "surface_case.gd"

const RUNS = ["gl_compatibility"]
const ASPHALT = "res://addons/wandering_terrain/materials/asphalt.tres"


func test_asphalt_has_its_lines_and_stays_unbroken_from_afar():
	set_up(Fields.flat())
	Stage.sun(self)
	road([Vector3(-1200, 0, 0), Vector3(1200, 0, 0)], load(ASPHALT))
	var image = await view(Vector3(0, 7, 0), Vector3.ZERO)
	keep_picture(image, "asphalt")
	var tar = color_at(image, 1.5, 1.4).r
	check(tar > 0.05 and tar < 0.4, "dark asphalt")
	for at in [Vector2(1.5, 0), Vector2(5.5, 2.75), Vector2(5.5, -2.75)]:
		check(color_at(image, at.x, at.y).r > tar + 0.2, "a line at %s" % at)
	check_near(color_at(image, 5.5, 0).r, tar, 0.1, "a gap between dashes")
	image = await view(Vector3(100, 500, 900), Vector3(0, 0, 30))
	var is_road = func(y, x): return image.get_pixel(x, y).g < 0.6
	var broken = range(40, 280).filter(func(x): return not range(60, 120).any(is_road.bind(x)))
	check_eq(broken, [], "columns with no road")


func test_a_material_with_many_maps_and_a_further_pass_follows_its_original():
	set_up(Fields.flat())
	var material = plain(Color.WHITE)
	material.normal_enabled = true
	material.ao_enabled = true
	material.emission_enabled = true
	for map in ["albedo", "normal", "ao", "roughness", "metallic", "emission"]:
		material.set(map + "_texture", Stage.plain_texture(Color.RED))
	road([Vector3(-30, 0, 0), Vector3(30, 0, 0)], material)
	check(shows(await view(Vector3(0, 9, 0), Vector3.ZERO), 0, 0, Color.RED), "its albedo map")
	material.next_pass = plain(Color.BLUE)
	material.next_pass.blend_mode = BaseMaterial3D.BLEND_MODE_ADD
	await frames(6)
	check(shows(await picture(), 0, 0, Color.MAGENTA), "with the pass that was added")
	expect_warning("is drawn without heightmap_enabled")
	material.heightmap_enabled = true
	await frames(6)
