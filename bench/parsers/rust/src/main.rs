//! Prints the declarations of the Rust files named on standard input, by syn. A span takes in doc comments and attributes.
use syn::{spanned::Spanned, visit::{self, Visit}};

struct Printer(String);

macro_rules! print_names {
    ($($method:ident: $kind:ident => $($field:ident).+;)*) => {$(
        fn $method(&mut self, node: &'ast syn::$kind) {
            let span = node.span();
            println!("{}\t{}\t{}\t{}", self.0, node.$($field).+, span.start().line, span.end().line);
            visit::$method(self, node);
        }
    )*};
}

impl<'ast> Visit<'ast> for Printer {
    print_names! {
        visit_item_fn: ItemFn => sig.ident;
        visit_impl_item_method: ImplItemMethod => sig.ident;
        visit_trait_item_method: TraitItemMethod => sig.ident;
        visit_item_struct: ItemStruct => ident;
        visit_item_enum: ItemEnum => ident;
        visit_variant: Variant => ident;
        visit_item_trait: ItemTrait => ident;
        visit_item_type: ItemType => ident;
        visit_item_mod: ItemMod => ident;
        visit_item_const: ItemConst => ident;
        visit_item_static: ItemStatic => ident;
    }

    fn visit_block(&mut self, _: &'ast syn::Block) {}
}

fn main() {
    for path in std::io::stdin().lines().map_while(Result::ok) {
        if let Ok(file) = syn::parse_file(&std::fs::read_to_string(&path).unwrap_or_default()) {
            Printer(path).visit_file(&file);
        }
    }
}
