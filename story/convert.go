package story

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"time"
)

// A setter reads text into a value.
type setter func(to reflect.Value, text string) error

func durationType() reflect.Type { return typeOf[time.Duration]() }

// setterFor returns nil for a type that has no form as text.
func setterFor(t reflect.Type) setter {
	set := plainSetter(t)
	if set == nil {
		return nil
	}
	return func(to reflect.Value, text string) error {
		err := set(to, text)
		if err == nil {
			return nil
		}
		var number *strconv.NumError
		if errors.As(err, &number) {
			err = number.Err
		}
		return fmt.Errorf("cannot read %q as %s: %w", text, t, err)
	}
}

func plainSetter(t reflect.Type) setter {
	switch zero := reflect.Zero(t); {
	case reflect.PointerTo(t).Implements(typeOf[encoding.TextUnmarshaler]()):
		return func(to reflect.Value, text string) error {
			return to.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
		}
	case t == durationType():
		return parsing(time.ParseDuration, func(to reflect.Value, d time.Duration) { to.SetInt(int64(d)) })
	case t.Kind() == reflect.String:
		return func(to reflect.Value, text string) error { to.SetString(text); return nil }
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return func(to reflect.Value, text string) error { to.SetBytes([]byte(text)); return nil }
	case t.Kind() == reflect.Bool:
		return parsing(strconv.ParseBool, reflect.Value.SetBool)
	case zero.CanInt():
		return parsing(func(s string) (int64, error) { return strconv.ParseInt(s, 10, t.Bits()) }, reflect.Value.SetInt)
	case zero.CanUint():
		return parsing(func(s string) (uint64, error) { return strconv.ParseUint(s, 10, t.Bits()) }, reflect.Value.SetUint)
	case zero.CanFloat():
		return parsing(func(s string) (float64, error) { return strconv.ParseFloat(s, t.Bits()) }, reflect.Value.SetFloat)
	case t.Kind() == reflect.Pointer && t.Elem().Kind() != reflect.Pointer && plainSetter(t.Elem()) != nil:
		set := plainSetter(t.Elem())
		return func(to reflect.Value, text string) error {
			to.Set(reflect.New(t.Elem()))
			return set(to.Elem(), text)
		}
	}
	return nil
}

func parsing[T any](parse func(string) (T, error), store func(reflect.Value, T)) setter {
	return func(to reflect.Value, text string) error {
		value, err := parse(text)
		store(to, value)
		return err
	}
}
