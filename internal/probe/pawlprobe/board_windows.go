package pawlprobe

import (
	"syscall"
	"unsafe"
)

var file syscall.Handle

func attach() []byte {
	path, _ := syscall.Getenv(Variable)
	name, err := syscall.UTF16PtrFromString(path)
	if path == "" || err != nil {
		return nil
	}
	file, err = syscall.CreateFile(name, syscall.GENERIC_READ|syscall.GENERIC_WRITE,
		syscall.FILE_SHARE_READ|syscall.FILE_SHARE_WRITE|syscall.FILE_SHARE_DELETE, nil, syscall.OPEN_EXISTING, 0, 0)
	if err != nil {
		return nil
	}
	mapping, err := syscall.CreateFileMapping(file, nil, syscall.PAGE_READWRITE, 0, 0, nil)
	if err != nil {
		panic("pawl: cannot map the board: " + err.Error())
	}
	address, err := syscall.MapViewOfFile(mapping, syscall.FILE_MAP_WRITE, 0, 0, 0)
	if err != nil {
		panic("pawl: cannot map the board: " + err.Error())
	}
	h := *(**Header)(unsafe.Pointer(&address))
	if h.Magic != Magic {
		return nil
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(h)), HeaderSize+2*int(h.Sites))
}

func writeAt(b []byte, offset int64) bool {
	var n uint32
	err := syscall.WriteFile(file, b, &n, &syscall.Overlapped{Offset: uint32(offset), OffsetHigh: uint32(offset >> 32)})
	return err == nil && int(n) == len(b)
}

func processorTime() int64 {
	var created, exited, kernel, user syscall.Filetime
	self, _ := syscall.GetCurrentProcess()
	_ = syscall.GetProcessTimes(self, &created, &exited, &kernel, &user)
	span := func(t syscall.Filetime) int64 { return 100 * (int64(t.HighDateTime)<<32 | int64(t.LowDateTime)) }
	return span(kernel) + span(user)
}
