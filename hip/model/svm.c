/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "model/svm.h"

#include <errno.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/c_locale.h"

#define BLANKS " \t\r"
#define SPACES BLANKS "\n"

enum { MAX_DEGREE = 64 };

/* Each function below moves past what it recognises, and otherwise returns false. */

static bool take_word(const char **text, const char *word)
{
    const char *start = *text + strspn(*text, SPACES);
    const size_t length = strlen(word);
    if (strcspn(start, SPACES) != length || memcmp(start, word, length) != 0)
        return false;
    *text = start + length;
    return true;
}

/* Stays on the line. */
static bool take_number(const char **text, double *number)
{
    const char *start = *text + strspn(*text, BLANKS);
    if (!*start || !strchr("+-.0123456789", *start))
        return false;
    char *end;
    *number = vh_strtod(start, &end);
    *text = end;
    return end > start && isfinite(*number);
}

static bool take_kernel(const char **text, VhSvmKernel *kernel)
{
    static const char *const names[VH_SVM_KERNELS] = {"linear", "polynomial", "rbf", "sigmoid"};
    for (*kernel = VH_SVM_LINEAR; *kernel < VH_SVM_KERNELS; ++*kernel)
        if (take_word(text, names[*kernel]))
            return true;
    return false;
}

static bool is_whole(double number, double least, double most)
{
    return number >= least && number <= most && number == floor(number);
}

typedef struct Header {
    bool regression;
    double total_sv, unused;
} Header;

/* Returns a fault, or NULL. */
static const char *read_header_line(const char **text, VhSvm *svm, Header *header)
{
    const struct {
        const char *name;
        double *value;
    } numbers[] = {
        {"degree", &svm->degree},   {"gamma", &svm->gamma},        {"coef0", &svm->coef0},
        {"rho", &svm->rho},         {"nr_class", &header->unused}, {"total_sv", &header->total_sv},
        {"probA", &header->unused},
    };
    if (take_word(text, "svm_type")) {
        header->regression = take_word(text, "nu_svr") || take_word(text, "epsilon_svr");
        return header->regression ? NULL : "has an svm_type other than nu_svr or epsilon_svr";
    }
    if (take_word(text, "kernel_type"))
        return take_kernel(text, &svm->kernel)
                   ? NULL
                   : "has a kernel_type other than linear, polynomial, rbf or sigmoid";
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (take_word(text, numbers[i].name))
            return take_number(text, numbers[i].value) ? NULL : "has a bad number in its header";
    return "has an unknown header line, or ends before \"SV\"";
}

static const char *read_header(const char **text, VhSvm *svm)
{
    Header header = {0};
    while (!take_word(text, "SV")) {
        const char *fault = read_header_line(text, svm, &header);
        if (fault)
            return fault;
    }
    if (!header.regression || svm->kernel == VH_SVM_KERNELS || isnan(svm->rho))
        return "lacks svm_type, kernel_type or rho";
    if (svm->kernel != VH_SVM_LINEAR && isnan(svm->gamma))
        return "lacks gamma";
    if (!is_whole(svm->degree, 0, MAX_DEGREE))
        return "has a bad degree";
    /* The bound keeps a small file from asking for much memory. */
    if (!is_whole(header.total_sv, 1, (double)strlen(*text) / svm->n_inputs))
        return "has no total_sv, or one that its support vectors do not bear out";
    svm->n_vectors = (int)header.total_sv;
    return NULL;
}

/* A line is "weight index:value ...". A value that it leaves out is 0. */
static const char *read_vector(const char **text, int n_inputs, double *vector)
{
    *text += strspn(*text, SPACES);
    if (!**text)
        return "has fewer support vectors than total_sv says";
    if (!take_number(text, &vector[0]))
        return "has a support vector with a bad weight";
    for (double index = 0;;) {
        *text += strspn(*text, BLANKS);
        if (!**text || **text == '\n')
            return NULL;
        const double least = index + 1;
        if (!take_number(text, &index) || **text != ':')
            return "has a support vector that is not a list of INDEX:VALUE";
        if (!is_whole(index, least, n_inputs))
            return "has a support vector whose indices do not match feature_names";
        ++*text;
        if (!take_number(text, &vector[(int)index]))
            return "has a support vector with a bad value";
    }
}

int vh_svm_parse(VhSvm *svm, const char *text, int n_inputs, const char **fault)
{
    *svm = (VhSvm){.kernel = VH_SVM_KERNELS, .gamma = NAN, .rho = NAN, .n_inputs = n_inputs};
    *fault = read_header(&text, svm);
    if (*fault)
        return -EINVAL;
    const size_t stride = 1 + (size_t)n_inputs;
    svm->vectors = calloc(svm->n_vectors, stride * sizeof *svm->vectors);
    if (!svm->vectors)
        return -ENOMEM;
    for (int v = 0; v < svm->n_vectors && !*fault; v++)
        *fault = read_vector(&text, n_inputs, svm->vectors + v * stride);
    if (!*fault && text[strspn(text, SPACES)])
        *fault = "has more support vectors than total_sv says";
    return *fault ? -EINVAL : 0;
}

/* By squaring, which rounds as libsvm does. */
static double whole_power(double base, unsigned exponent)
{
    double power = 1;
    for (; exponent; exponent >>= 1) {
        if (exponent & 1)
            power *= base;
        base *= base;
    }
    return power;
}

static double similarity(const VhSvm *svm, const double *a, const double *b)
{
    double sum = 0;
    if (svm->kernel == VH_SVM_RBF) {
        for (int i = 0; i < svm->n_inputs; i++)
            sum += (a[i] - b[i]) * (a[i] - b[i]);
        return exp(-svm->gamma * sum);
    }
    for (int i = 0; i < svm->n_inputs; i++)
        sum += a[i] * b[i];
    if (svm->kernel == VH_SVM_LINEAR)
        return sum;
    const double shifted = svm->gamma * sum + svm->coef0;
    return svm->kernel == VH_SVM_SIGMOID ? tanh(shifted)
                                         : whole_power(shifted, (unsigned)svm->degree);
}

double vh_svm_predict(const VhSvm *svm, const double *inputs)
{
    const double *vector = svm->vectors;
    double sum = 0;
    for (int v = 0; v < svm->n_vectors; v++, vector += 1 + svm->n_inputs)
        sum += vector[0] * similarity(svm, inputs, vector + 1);
    return sum - svm->rho;
}
