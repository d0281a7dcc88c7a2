# A client that interpolates DELAY_MS behind the snapshots' usual arrival. It stops when the server
# falls silent. It prints its stalls, and those that OTHER_DELAY_MS would have had on the same arrivals.
extends SceneTree

const Drones = preload("world.gd")
const CLOCK_SAMPLES = 21
const FASTEST_SLEW = 0.08
const SILENCE_S = 3.0

var player = OS.get_environment("PLAYER")
var own = Delay.new("DELAY_MS")
var other = Delay.new("OTHER_DELAY_MS")
var lag = preload("laglab_log.gd").new(OS.get_environment("LOG"), "client", Drones.TICK_HZ, {"name": player})
var socket = PacketPeerUDP.new()
var snapshots = []
var offsets = []
var offset = null
var pinged_at = -1.0
var drawn_at = 0.0
var heard_at = 0.0
var first_heard_at = 0.0


class Delay:
	var ticks
	var is_stalled = false
	var stalls = []

	func _init(variable):
		ticks = float(OS.get_environment(variable)) / 1000 * Drones.TICK_HZ

	func see(usual_tick, newest_tick):
		var overrun_ticks = usual_tick - ticks - newest_tick
		if overrun_ticks >= 0 and not is_stalled:
			stalls.append({"awaited": newest_tick + Drones.TICKS_A_SNAPSHOT, "overrun_ticks": 0})
		is_stalled = overrun_ticks >= 0
		if is_stalled:
			stalls.back().overrun_ticks = max(stalls.back().overrun_ticks, overrun_ticks)


func _initialize():
	Engine.target_fps = 60
	socket.set_dest_address("127.0.0.1", int(OS.get_environment("PORT")))


func _idle(_delta):
	var now = Drones.now()
	if now - pinged_at > 0.25:
		pinged_at = now
		socket.put_var({"name": player, "sent": now})
	while socket.get_available_packet_count() > 0:
		receive(socket.get_packet())
	if not snapshots.empty():
		draw(Drones.now())
	if now - heard_at > (30.0 if snapshots.empty() else SILENCE_S):
		quit()


func _finalize():
	lag.close()
	# The last stall is the server's end.
	own.stalls.pop_back()
	other.stalls.pop_back()
	printerr("counted ", to_json({"own": own.stalls, "other": other.stalls}))


func receive(bytes):
	var now = Drones.now()
	var message = bytes2var(bytes)
	if message.has("sent"):
		lag.rtt((now - message.sent) * 1000)
		return
	lag.recv(message.tick, bytes.size())
	heard_at = now
	if snapshots.empty():
		first_heard_at = now
	elif message.tick < snapshots.back().tick:
		return
	snapshots.append(message)
	offsets.append(float(message.tick) / Drones.TICK_HZ - now)
	if offsets.size() > CLOCK_SAMPLES:
		offsets.pop_front()


func draw(now):
	var sorted = offsets.duplicate()
	sorted.sort()
	var usual = sorted[sorted.size() / 2]
	var slew = FASTEST_SLEW * (now - drawn_at)
	offset = usual if offset == null else offset + clamp(usual - offset, -slew, slew)
	drawn_at = now
	var usual_tick = (now + offset) * Drones.TICK_HZ
	var render_tick = usual_tick - own.ticks

	# Laglab's figures leave out the first second too.
	if now - first_heard_at > 1.0:
		own.see(usual_tick, snapshots.back().tick)
		other.see(usual_tick, snapshots.back().tick)
	while snapshots.size() > 1 and snapshots[1].tick <= render_tick:
		snapshots.pop_front()
	var from = snapshots[0]
	var to = snapshots[min(1, snapshots.size() - 1)]
	var share = clamp((render_tick - from.tick) / max(to.tick - from.tick, 1), 0, 1)
	lag.frame(render_tick)
	for index in Drones.DRONES.size():
		lag.shown(Drones.DRONES[index], from.poses[index].interpolate_with(to.poses[index], share))
