#error "software f64 is not built yet"
