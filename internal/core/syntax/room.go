package syntax

// A Room holds the forms of one short source after another, which saves a third of what compiling one allocates.
type Room struct {
	forms [320]Form
	used  int
}

// Free makes all the room available again. The forms that were read into it must not be used after that.
func (room *Room) Free() { room.used = 0 }

func (room *Room) take(capacity int) []Form {
	if room == nil || room.used+capacity > len(room.forms) {
		return make([]Form, 0, capacity)
	}
	room.used += capacity
	return room.forms[room.used-capacity : room.used-capacity : room.used]
}
