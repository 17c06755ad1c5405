package drive

import (
	"reflect"
	"testing"
)

// A Binder is the first field of a generated double. Knowing doubles by that
// field leaves every method name free for the interface that they stand in for.
type Binder interface {
	BindDouble(t testing.TB, name string)
}

// IsDouble reports whether typ is a pointer to a generated double.
func IsDouble(typ reflect.Type) bool {
	if !isStructPointer(typ) || typ.Elem().NumField() == 0 {
		return false
	}
	return reflect.PointerTo(typ.Elem().Field(0).Type).Implements(reflect.TypeFor[Binder]())
}

func isStructPointer(typ reflect.Type) bool {
	return typ.Kind() == reflect.Pointer && typ.Elem().Kind() == reflect.Struct
}

// DoubleFields lists the fields that hold doubles, if typ is a pointer to a struct.
func DoubleFields(typ reflect.Type) (fields []int) {
	if !isStructPointer(typ) {
		return nil
	}
	for i := range typ.Elem().NumField() {
		if IsDouble(typ.Elem().Field(i).Type) {
			fields = append(fields, i)
		}
	}
	return fields
}

// MakeDoubles creates a double for each of the subject's given fields that is nil.
func MakeDoubles(t testing.TB, subject any, fields []int) {
	owner := reflect.ValueOf(subject)
	if len(fields) == 0 || owner.IsNil() {
		return
	}
	for _, i := range fields {
		field := addressOf(owner.Elem().Field(i)).Elem()
		if !field.IsNil() {
			continue
		}
		made := reflect.New(field.Type().Elem())
		if core, ok := addressOf(made.Elem().Field(0)).Interface().(Binder); ok {
			core.BindDouble(t, owner.Type().Elem().Field(i).Name)
		}
		field.Set(made)
	}
}

// addressOf is field.Addr that also serves unexported fields.
func addressOf(field reflect.Value) reflect.Value {
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer())
}
