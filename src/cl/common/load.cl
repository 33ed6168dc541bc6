/* Part of storage.cl, which includes it once for each address space. */

/* A real DTYPE takes the real part of complex elements. */
INLINE scalar LOAD_NAME(const int dtype, LOAD_SPACE const void *base, long i)
{
    switch (dtype) {
    case F16: return s_from_real(r_from_float(vload_half(i, (LOAD_SPACE const half *)base)));
    case F32: return s_from_real(r_from_float(((LOAD_SPACE const float *)base)[i]));
    case C64: {
        const float2 z = ((LOAD_SPACE const float2 *)base)[i];
        return s_make(r_from_float(z.x), r_from_float(z.y));
    }
#if USES_F64
    case F64: return s_from_real(r_from_f64(((LOAD_SPACE const f64 *)base)[i]));
    case C128: {
        const c128 z = ((LOAD_SPACE const c128 *)base)[i];
        return s_make(r_from_f64(z.x), r_from_f64(z.y));
    }
#endif
    case I8: return s_from_real(r_from_long(((LOAD_SPACE const char *)base)[i]));
    case I16: return s_from_real(r_from_long(((LOAD_SPACE const short *)base)[i]));
    case I32: return s_from_real(r_from_long(((LOAD_SPACE const int *)base)[i]));
    case I64: return s_from_real(r_from_long(((LOAD_SPACE const long *)base)[i]));
    case U8: return s_from_real(r_from_long(((LOAD_SPACE const uchar *)base)[i]));
    case U16: return s_from_real(r_from_long(((LOAD_SPACE const ushort *)base)[i]));
    case U32: return s_from_real(r_from_long(((LOAD_SPACE const uint *)base)[i]));
    default: return s_from_real(r_from_ulong(((LOAD_SPACE const ulong *)base)[i]));
    }
}

#undef LOAD_NAME
#undef LOAD_SPACE
