#include "expr/javascript/row_meta.h"

#include "expr/javascript/native.h"
#include "value/convert.h"
#include "value/default_mask.h"

namespace samovar::js {

Handle make_row_meta(Interpreter& js, const Schema& schema) {
  const Handle fields = js.make_array();
  for (std::size_t i = 0; i < schema.size(); ++i) {
    const Field& field = schema[i];
    const Handle described = js.make_object();
    described.set("name", js.make(field.name));
    described.set("type", js.make(static_cast<int>(field.type)));
    described.set("length", js.make(field.length));
    described.set("precision", js.make(precision_of(field)));
    described.set("mask", js.make(field.mask));
    described.set("origin", js.make(field.origin));
    described.set("comments", js.make(field.comments));
    fields.set_at(i, described);
  }
  const auto convert = [&js, schema](int index, const Handle& value, int type) {
    const Field& field = schema[index];
    ColumnBuilder held(field.type);
    js.java().add(value, held);
    Rejects rejects;
    const Column converted = Converter(field, static_cast<Type>(type)).convert(held.finish(), rejects);
    rejects.raise();
    return js.java().make(converted, 0, JavaValues::Form::Java);
  };
  return js.module("row_meta").invoke("of", {fields, js.make_function("convert", native("convert", convert))});
}

}  // namespace samovar::js
