extends "res://tests/support/test_case.gd"
## Tests that go wrong on purpose. The runner's own tests check that it notices each.

const RUNS = ["headless"]


func test_logs_a_false_check():
	check_eq(1, "1", "a number and a text")


func test_logs_a_false_check_in_colour():
	check(false, char(27) + "[31mred")


func test_logs_nan_as_near():
	check_near(NAN, 0.0, 1.0)


func test_logs_no_check():
	await frames(1)


func test_logs_a_script_error():
	check(true)
	await frames(1)
	var nothing = null
	nothing.explode()


func test_logs_a_shader_error():
	var shader = Shader.new()
	shader.code = "shader_type spatial; void vertex() { VERTEX = undeclared; }"
	check(shader.get_rid().is_valid())


func test_logs_an_engine_error():
	check_eq(get_child(5), null)


func test_logs_a_warning():
	expect_error("careful")
	push_warning("careful")


func test_logs_less_than_expected():
	expect_error("never said")


func test_logs_more_than_expected():
	expect_error("twice")
	push_error("twice")
	push_error("twice")


func test_logs_a_wait_in_vain():
	await until(func(): return false, "never", 0.05)


func test_logs_what_it_expects():
	expect_error("second line")
	push_error("first line\nsecond line")
	push_warning("careful now")
	expect_warning("careful")


func test_logs_a_skip():
	skip("not today")


func test_leaks_a_node():
	check(Node.new() != null)


func test_leaks_an_rid():
	check(RenderingServer.mesh_create().is_valid())


func test_dies_by_hanging():
	while true:
		OS.delay_msec(50)


func test_dies_by_a_kill():
	OS.kill(OS.get_process_id())
	await frames(1000000)


func test_dies_not():
	check(true)
