# A player who runs in a circle and jumps. Its master sends its pose 20 times a second, and healthy
# puppets interpolate. The guest's bugs, in how it draws the host's player:
#   no-interpolation   puts it at the newest pose, as the manual's own example does
#   physics-step       interpolates it in _physics_process
#   loss               is the host's: it drops four poses running, every 1.5 s
extends Spatial

const SEND_EVERY_S = 0.05

var is_host = OS.get_environment("PORT") == ""
var planted = OS.get_environment("BUG")
var bug = "healthy" if is_host else planted
var delay_s = float(OS.get_environment("DELAY_MS")) / 1000
var logs_packets = OS.get_environment("LOG_PACKETS") != ""
var sent = 0
var age = 0.0
var sent_at = 0.0
var poses = []
var offset = INF


func _process(delta):
	# After a long frame, Godot 3.2 can give a delta below zero.
	age += max(delta, 0.0)
	if is_network_master():
		run()
	elif bug != "physics-step":
		interpolate()


func _physics_process(_delta):
	if bug == "physics-step" and not is_network_master():
		interpolate()


func run():
	var angle = age + (0.0 if name == "host" else PI)
	var in_air = min(fmod(age, 2.5), 0.8)
	transform = Transform(Basis(Vector3.UP, -angle), Vector3(5 * cos(angle), 5 * in_air * (0.8 - in_air), 5 * sin(angle)))
	if age - sent_at >= SEND_EVERY_S:
		sent_at += SEND_EVERY_S * floor((age - sent_at) / SEND_EVERY_S)
		sent += 1
		# This one is watched while its delay is raised, which would make ENet send reliable packets again.
		if planted == "no-interpolation":
			rpc_unreliable("set_pose", sent, age, transform)
			return
		if logs_packets:
			Laglab.event("send", {"key": name + str(sent)}) # for finer causes
		# ENet throttles unreliable packets on a busy machine, which would add losses of its own.
		if not (is_host and planted == "loss" and sent % 30 >= 26):
			rpc("set_pose", sent, age, transform)


puppet func set_pose(number, at, pose):
	if logs_packets:
		Laglab.event("recv", {"key": name + str(number)}) # for finer causes
	# The quickest packet so far gives the master's clock.
	offset = min(offset, age - at) if age < 1.0 or poses.empty() else offset
	poses.append([at, pose])
	if bug == "no-interpolation":
		transform = pose


func interpolate():
	visible = not poses.empty()
	if poses.empty() or bug == "no-interpolation":
		return
	var shown_at = age - offset - delay_s
	while poses.size() > 2 and poses[1][0] <= shown_at:
		poses.pop_front()
	var from = poses[0]
	var to = poses[min(1, poses.size() - 1)]
	transform = from[1].interpolate_with(to[1], clamp((shown_at - from[0]) / max(to[0] - from[0], 0.001), 0, 1))
