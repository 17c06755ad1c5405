package source

import (
	"go/ast"
	"slices"
)

// rows adds the rows of the table behind t.Run(name, …), where name is the key, the
// value or a field of the value of an enclosing range loop.
func (f *caseFinder) rows(name ast.Expr, stack []ast.Node, parent Case, scope ast.Node) {
	field := ""
	if selector, ok := name.(*ast.SelectorExpr); ok {
		name, field = selector.X, selector.Sel.Name
	}
	for _, n := range slices.Backward(stack) {
		loop, ok := n.(*ast.RangeStmt)
		if !ok {
			continue
		}
		byKey := field == "" && sameName(loop.Key, name)
		index, indexed := name.(*ast.IndexExpr)
		if !byKey && !sameName(loop.Value, name) && (!indexed || !sameName(loop.Key, index.Index)) {
			continue
		}
		table, ok := f.resolve(loop.X, scope).(*ast.CompositeLit)
		if !ok {
			return
		}
		position := f.fieldPosition(table.Type, field, scope)
		for _, row := range table.Elts {
			key, value := ast.Expr(nil), row
			if pair, ok := row.(*ast.KeyValueExpr); ok {
				key, value = pair.Key, pair.Value
			}
			if byKey {
				value = key
			} else if field != "" {
				value = fieldOf(value, field, position)
			}
			if label, ok := ConstantString(f.resolve(value, scope)); ok {
				f.add(row, parent, label)
			}
		}
		return
	}
}

// resolve returns what a name was declared as, within scope or at the package's level.
// It returns any other expression as it is.
func (f *caseFinder) resolve(e ast.Expr, scope ast.Node) ast.Expr {
	name, ok := e.(*ast.Ident)
	if !ok {
		return e
	}
	for _, root := range append(slices.Clone(f.decls[name.Name]), scope) {
		ast.Inspect(root, func(n ast.Node) bool {
			if n == nil || root == scope && n.Pos() > name.Pos() {
				return false
			}
			switch n := n.(type) {
			case *ast.AssignStmt:
				if root == scope && len(n.Lhs) == 1 && sameName(n.Lhs[0], name) {
					e = n.Rhs[0]
				}
			case *ast.ValueSpec:
				if len(n.Values) == 1 && n.Names[0].Name == name.Name {
					e = n.Values[0]
				}
			case *ast.TypeSpec:
				if n.Name.Name == name.Name {
					e = n.Type
				}
			}
			return true
		})
	}
	return e
}

// fieldPosition returns the place of a field in the rows of a table's type, or -1.
func (f *caseFinder) fieldPosition(table ast.Expr, field string, scope ast.Node) int {
	var row ast.Expr
	switch table := f.resolve(table, scope).(type) {
	case *ast.ArrayType:
		row = table.Elt
	case *ast.MapType:
		row = table.Value
	}
	if pointer, ok := row.(*ast.StarExpr); ok {
		row = pointer.X
	}
	fields, ok := f.resolve(row, scope).(*ast.StructType)
	if !ok {
		return -1
	}
	position := 0
	for _, group := range fields.Fields.List {
		if i := slices.IndexFunc(group.Names, func(name *ast.Ident) bool { return name.Name == field }); i >= 0 {
			return position + i
		}
		position += max(len(group.Names), 1)
	}
	return -1
}

// fieldOf returns a field's value in a row's literal, or nil.
func fieldOf(row ast.Expr, field string, position int) ast.Expr {
	if address, ok := row.(*ast.UnaryExpr); ok {
		row = address.X
	}
	literal, ok := row.(*ast.CompositeLit)
	if !ok {
		return nil
	}
	for i, element := range literal.Elts {
		if pair, keyed := element.(*ast.KeyValueExpr); keyed && sameName(pair.Key, ast.NewIdent(field)) {
			return pair.Value
		} else if !keyed && i == position {
			return element
		}
	}
	return nil
}

func sameName(a, b ast.Expr) bool {
	x, xOK := a.(*ast.Ident)
	y, yOK := b.(*ast.Ident)
	return xOK && yOK && x.Name == y.Name
}
