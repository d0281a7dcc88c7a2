//! Derive macros for `laglab-netcore`'s tables. They list fields; all logic is in that crate.

mod attributes;
mod emit;

use proc_macro::TokenStream;

use crate::attributes::Class;

/// Gives a struct the table by which it is sent. `laglab_netcore` lists the attributes.
#[proc_macro_derive(SendTable, attributes(net))]
pub fn derive_send_table(input: TokenStream) -> TokenStream {
    derive(input, emit::send_table)
}

/// Gives a struct the table by which it is received. `laglab_netcore` lists the attributes.
#[proc_macro_derive(RecvTable, attributes(net))]
pub fn derive_recv_table(input: TokenStream) -> TokenStream {
    derive(input, emit::recv_table)
}

fn derive(input: TokenStream, emit: fn(&Class) -> proc_macro2::TokenStream) -> TokenStream {
    let class = syn::parse(input).and_then(Class::parse);
    class
        .map_or_else(syn::Error::into_compile_error, |class| emit(&class))
        .into()
}
