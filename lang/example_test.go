package lang_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/ptc/ptc/lang"
	"github.com/ptc/ptc/vm"
)

func ExampleRead() {
	forms, err := lang.Read(context.Background(), "(def rate 0.2) ; of tax\n[rate,  :net]")
	if err != nil {
		log.Fatal(err)
	}
	for _, form := range forms {
		fmt.Println(form.Position().Line, form.Kind(), len(form.Items()), form)
	}
	// Output:
	// 1 list 3 (def rate 0.2)
	// 2 vector 2 [rate :net]
}

func ExampleValueOf() {
	type order struct {
		ID   int      `json:"order_id"`
		Tags []string `json:"tags"`
	}
	v, err := lang.ValueOf(order{7, []string{"gift"}})
	if err != nil {
		log.Fatal(err)
	}
	id, _ := v.Get("order-id")
	fmt.Println(v, id)
	// Output: {"order_id" 7 "tags" ["gift"]} 7
}

func ExampleValue_Entries() {
	result, err := vm.NewSession().Eval(context.Background(), `(group-by count ["to" "a" "be"])`, lang.Value{})
	if err != nil {
		log.Fatal(err)
	}
	for length, words := range result.Value.Entries() {
		for word := range words.Items() {
			text, _ := word.Text()
			fmt.Println(length, text)
		}
	}
	// Output:
	// 1 a
	// 2 to
	// 2 be
}

func ExampleValue_Decode() {
	result, err := vm.NewSession().Eval(context.Background(), `{:state :paid :cents (* 3 150)}`, lang.Value{})
	if err != nil {
		log.Fatal(err)
	}
	var bill struct {
		State string `json:"state"`
		Cents int    `json:"cents"`
	}
	fmt.Println(result.Value.Decode(&bill), bill)
	// Output: <nil> {paid 450}
}

func ExampleError_Explain() {
	const source = `(defn tax [order] (* 0.2 (:amont order)))
(tax {:id 7 :amount 50})`
	_, err := vm.NewSession().Eval(context.Background(), source, lang.Value{})
	if e, ok := errors.AsType[*lang.Error](err); ok {
		fmt.Print(e.Explain())
	}
	// Output:
	// type_error: *: argument 2 must be a number, got nil
	//  --> 1:19
	// 1 | (defn tax [order] (* 0.2 (:amont order)))
	//   |                   ^
	// hint: the nil may come from reading :amont: that map has the keys :id :amount; did you mean :amount?
	//   in tax, at 1:19
	//   in the top level, at 2:1
}

func ExampleErrorOf() {
	_, err := lang.Read(context.Background(), "(+ 1\n   [2)")
	if e := lang.ErrorOf(err); e != nil {
		fmt.Println(e.Reason, e.Line)
	}
	// Output: parse_error 2
}
