/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Compares our declaration of a driver's function with the vendor's, as a caller would see them. */
#ifndef TESTS_HEADERS_SAME_ABI_H
#define TESTS_HEADERS_SAME_ABI_H

#include <string_view>
#include <type_traits>

extern "C" {
#include "gpu/gpu_api.h"
}

template <typename T> constexpr bool is_whole = std::is_integral_v<T> || std::is_enum_v<T>;

/* Our void pointers and opaque handles stand for any pointer, or for CUDA's integer addresses. */
template <typename Ours, typename Theirs> constexpr bool same_value()
{
    using Target = std::remove_cv_t<std::remove_pointer_t<Ours>>;
    if constexpr (!std::is_pointer_v<Ours>)
        return is_whole<Ours> && is_whole<Theirs> && sizeof(Ours) == sizeof(Theirs);
    else if constexpr (!std::is_pointer_v<Theirs>)
        return std::is_void_v<Target> && is_whole<Theirs> && sizeof(Theirs) == sizeof(void *);
    else if constexpr (std::is_class_v<Target>)
        return std::is_class_v<std::remove_pointer_t<Theirs>>;
    else if constexpr (std::is_void_v<Target>)
        return true;
    else
        return same_value<Target, std::remove_cv_t<std::remove_pointer_t<Theirs>>>();
}

template <typename Result, typename... Ours, typename TheirResult, typename... Theirs>
constexpr bool same_abi(Result (* /*ours*/)(Ours...), TheirResult (* /*theirs*/)(Theirs...))
{
    if constexpr (sizeof...(Ours) != sizeof...(Theirs))
        return false;
    else
        return same_value<Result, TheirResult>() && (same_value<Ours, Theirs>() && ...);
}

#define SAME_ABI(field, symbol)                                                                    \
    static_assert(same_abi(decltype(VhGpuApi::field){}, symbol), #field " differs from " #symbol);

/* Vendors version a function by defining its name as a macro, which dlsym does not see. */
#define EXPANDED(symbol) #symbol
#define SAME_CALL(field, symbol, as_written)                                                       \
    static_assert(std::string_view(EXPANDED(symbol)) == (as_written),                              \
                  as_written " is now " EXPANDED(symbol));                                         \
    SAME_ABI(field, symbol)

#define SAME_NUMBER(ours, theirs) static_assert(long{ours} == long{theirs});

#endif
