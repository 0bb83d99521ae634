# Sends OSC to `santoor run` from Godot: var sound = preload("santoor_osc.gd").new()

var socket := PacketPeerUDP.new()


func _init(port: int = 9000) -> void:
	socket.set_dest_address("127.0.0.1", port)


func send(address: String, arguments: Array = []) -> void:
	var tags := ","
	for argument in arguments:
		tags += "s" if argument is String else "f" if argument is float else "h"
	var packet := StreamPeerBuffer.new()
	packet.big_endian = true
	_put_text(packet, address)
	_put_text(packet, tags)
	for argument in arguments:
		if argument is String:
			_put_text(packet, argument)
		elif argument is float:
			packet.put_float(argument)
		else:
			packet.put_64(int(argument))
	socket.put_packet(packet.data_array)


func _put_text(packet: StreamPeerBuffer, text: String) -> void:
	# Godot 4 calls this to_utf8_buffer.
	packet.put_data(text.to_utf8())
	for _byte in 4 - packet.get_size() % 4:
		packet.put_u8(0)
