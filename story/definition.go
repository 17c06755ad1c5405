package story

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/pawlspec/pawl/spec"
	"github.com/pawlspec/pawl/story/cukexpr"
	"github.com/pawlspec/pawl/story/feature"
)

// A definition is a pattern and the function that carries out its steps.
type definition struct {
	id      int
	kind    feature.Kind
	at      place
	source  string
	expr    *cukexpr.Expr
	missing *cukexpr.Error
	written any

	fn         reflect.Value
	takesT     bool
	takesTable bool
	takesDoc   bool
	// inputs make the function's arguments after the world.
	inputs []func(*Step, []cukexpr.Arg) (reflect.Value, error)
}

func typeOf[T any]() reflect.Type { return reflect.TypeOf((*T)(nil)).Elem() }

// bind checks the function against the pattern and prepares its arguments.
func (d *definition) bind(g *glue) error {
	d.fn = reflect.ValueOf(d.written)
	shape := func() error {
		return fmt.Errorf("want a func([*spec.T,] %s, arguments...) [error], not %T", g.world, d.written)
	}
	if d.fn.Kind() != reflect.Func || d.fn.IsNil() {
		return shape()
	}
	f, next := d.fn.Type(), 0
	if f.NumIn() > 0 && f.In(0) == typeOf[*spec.T]() {
		d.takesT, next = true, 1
	}
	if f.IsVariadic() || next == f.NumIn() || !g.world.AssignableTo(f.In(next)) ||
		f.NumOut() > 1 || f.NumOut() == 1 && f.Out(0) != typeOf[error]() {
		return shape()
	}
	next++
	count := func() error {
		return fmt.Errorf("the pattern gives %d arguments, but the function takes %d after the world; "+
			"only a story.Table or story.DocString may follow them", len(d.expr.Params), f.NumIn()-next)
	}
	if f.NumIn()-next < len(d.expr.Params) {
		return count()
	}
	for i := range d.expr.Params {
		if err := d.bindParameter(g, i, f.In(next+i)); err != nil {
			return fmt.Errorf("argument %d: %w", i+1, err)
		}
	}
	for i := next + len(d.expr.Params); i < f.NumIn(); i++ {
		if !d.bindBlock(f.In(i)) {
			return count()
		}
	}
	return nil
}

func (d *definition) bindParameter(g *glue, i int, to reflect.Type) error {
	param := d.expr.Params[i]
	if n := slices.IndexFunc(g.transforms, func(t *transform) bool { return t.Type == param }); n >= 0 {
		t := g.transforms[n]
		if gives := t.fn.Type().Out(0); !gives.AssignableTo(to) {
			return fmt.Errorf("{%s} gives a %s, not a %s", t.Name, gives, to)
		}
		d.inputs = append(d.inputs, func(_ *Step, args []cukexpr.Arg) (reflect.Value, error) { return t.apply(args[i]) })
		return nil
	}
	set := setterFor(to)
	if set == nil {
		return fmt.Errorf("text cannot be read as a %s; define a ParameterType that gives one", to)
	}
	if param != nil && !suits(param.GoType, to) {
		return fmt.Errorf("{%s} gives a %s, not a %s", param.Name, param.GoType, to)
	}
	d.inputs = append(d.inputs, func(_ *Step, args []cukexpr.Arg) (reflect.Value, error) {
		value := reflect.New(to).Elem()
		if args[i].Start < 0 {
			return value, nil
		}
		return value, set(value, param.Value(args[i]))
	})
	return nil
}

// suits rules out the pairs of a built-in parameter and a Go type that cannot be what was meant.
func suits(goType string, to reflect.Type) bool {
	switch zero := reflect.Zero(to); {
	case goType == "string":
		return true
	case to.Kind() == reflect.Bool || to == durationType():
		return false
	case goType == "float64" || goType == "*big.Rat":
		return !zero.CanInt() && !zero.CanUint()
	}
	return true
}

// bindBlock takes the step's doc string or table as the next argument, if the type allows.
func (d *definition) bindBlock(to reflect.Type) bool {
	switch {
	case (to == typeOf[DocString]() || to == typeOf[*DocString]()) && !d.takesDoc:
		d.takesDoc = true
		d.inputs = append(d.inputs, func(step *Step, _ []cukexpr.Arg) (reflect.Value, error) {
			if step.DocString == nil {
				return reflect.Value{}, errors.New("its definition takes a doc string, but the step has none")
			}
			doc := *step.DocString
			if to.Kind() == reflect.Pointer {
				return reflect.ValueOf(&doc), nil
			}
			return reflect.ValueOf(doc), nil
		})
	case decoderFor(to) != nil && !d.takesTable:
		d.takesTable = true
		decode := decoderFor(to)
		d.inputs = append(d.inputs, func(step *Step, _ []cukexpr.Arg) (reflect.Value, error) {
			if step.Table == nil {
				return reflect.Value{}, errors.New("its definition takes a table, but the step has none")
			}
			value := reflect.New(to).Elem()
			return value, decode(value, step.Table)
		})
	default:
		return false
	}
	return true
}

func (d *definition) call(t *spec.T, world reflect.Value, step *Step, args []cukexpr.Arg) error {
	// A table of expected values that nothing reads would be a silent pass.
	if step.Table != nil && !d.takesTable {
		return errors.New("the step has a table, but its definition takes none; add a story.Table as its last argument")
	}
	if step.DocString != nil && !d.takesDoc {
		return errors.New("the step has a doc string, but its definition takes none; add a story.DocString as its last argument")
	}
	in := make([]reflect.Value, 0, 8)
	if d.takesT {
		in = append(in, reflect.ValueOf(t))
	}
	in = append(in, world)
	for _, input := range d.inputs {
		value, err := input(step, args)
		if err != nil {
			return err
		}
		in = append(in, value)
	}
	if out := d.fn.Call(in); len(out) == 1 && !out[0].IsNil() {
		return out[0].Interface().(error)
	}
	return nil
}
