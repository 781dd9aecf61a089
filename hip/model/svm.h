/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Support vector regression, from libsvm's text format. */
#ifndef VH_MODEL_SVM_H
#define VH_MODEL_SVM_H

typedef enum VhSvmKernel {
    VH_SVM_LINEAR,
    VH_SVM_POLYNOMIAL,
    VH_SVM_RBF,
    VH_SVM_SIGMOID,
    VH_SVM_KERNELS,
} VhSvmKernel;

typedef struct VhSvm {
    VhSvmKernel kernel;
    double degree, gamma, coef0, rho;
    int n_inputs, n_vectors;
    double *vectors; /* for each: its weight, then n_inputs values. Release with free(). */
} VhSvm;

/* Fails with -ENOMEM, or with -EINVAL and a `fault` that is a constant. */
int vh_svm_parse(VhSvm *svm, const char *text, int n_inputs, const char **fault);

double vh_svm_predict(const VhSvm *svm, const double *inputs);

#endif
