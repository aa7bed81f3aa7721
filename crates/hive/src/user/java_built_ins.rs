//! Hive's built-ins that run in the JVM: those whose purpose is to call Java, the helpers of its planner and daemons, and
//! Apache DataSketches' functions, whose sketches other programs must be able to read.

const GENERIC_PACKAGE: &str = "org.apache.hadoop.hive.ql.udf.generic";
/// Hive's jar holds the library under a name of its own.
const SKETCH_PACKAGE: &str = "org.apache.hive.org.apache.datasketches.hive";

const GENERIC: &[(&str, &str)] = &[
    ("bloom_filter", "GenericUDAFBloomFilter"),
    ("in_bloom_filter", "GenericUDFInBloomFilter"),
    ("compute_bit_vector_fm", "GenericUDAFComputeBitVectorFMSketch"),
    ("compute_bit_vector_hll", "GenericUDAFComputeBitVectorHLL"),
    ("ndv_compute_bit_vector", "GenericUDFNDVComputeBitVector"),
    ("validate_acid_sort_order", "GenericUDFValidateAcidSortOrder"),
    ("get_splits", "GenericUDTFGetSplits"),
    ("get_llap_splits", "GenericUDTFGetSplits2"),
    ("reflect", "GenericUDFReflect"),
    ("java_method", "GenericUDFReflect"),
    ("reflect2", "GenericUDFReflect2"),
];

const SKETCHES: &[(&str, &str)] = &[
    ("ds_hll_sketch", "hll.DataToSketchUDAF"),
    ("ds_hll_estimate_bounds", "hll.SketchToEstimateAndErrorBoundsUDF"),
    ("ds_hll_estimate", "hll.SketchToEstimateUDF"),
    ("ds_hll_stringify", "hll.SketchToStringUDF"),
    ("ds_hll_union_f", "hll.UnionSketchUDF"),
    ("ds_hll_union", "hll.UnionSketchUDAF"),
    ("ds_cpc_sketch", "cpc.DataToSketchUDAF"),
    ("ds_cpc_estimate_bounds", "cpc.GetEstimateAndErrorBoundsUDF"),
    ("ds_cpc_estimate", "cpc.GetEstimateUDF"),
    ("ds_cpc_stringify", "cpc.SketchToStringUDF"),
    ("ds_cpc_union_f", "cpc.UnionSketchUDF"),
    ("ds_cpc_union", "cpc.UnionSketchUDAF"),
    ("ds_kll_sketch", "kll.DataToSketchUDAF"),
    ("ds_kll_stringify", "kll.SketchToStringUDF"),
    ("ds_kll_union", "kll.UnionSketchUDAF"),
    ("ds_kll_n", "kll.GetNUDF"),
    ("ds_kll_cdf", "kll.GetCdfUDF"),
    ("ds_kll_pmf", "kll.GetPmfUDF"),
    ("ds_kll_quantiles", "kll.GetQuantilesUDF"),
    ("ds_kll_quantile", "kll.GetQuantileUDF"),
    ("ds_kll_rank", "kll.GetRankUDF"),
    ("ds_theta_sketch", "theta.DataToSketchUDAF"),
    ("ds_theta_union_f", "theta.UnionSketchUDF"),
    ("ds_theta_union", "theta.UnionSketchUDAF"),
    ("ds_theta_intersect_f", "theta.IntersectSketchUDF"),
    ("ds_theta_intersect", "theta.IntersectSketchUDAF"),
    ("ds_theta_estimate", "theta.EstimateSketchUDF"),
    ("ds_theta_exclude", "theta.ExcludeSketchUDF"),
    ("ds_tuple_arrayofdouble_sketch", "tuple.DataToArrayOfDoublesSketchUDAF"),
    ("ds_tuple_arrayofdouble_union", "tuple.UnionArrayOfDoublesSketchUDAF"),
    ("ds_tuple_arrayofdouble_ttest", "tuple.ArrayOfDoublesSketchesTTestUDF"),
    ("ds_tuple_arrayofdouble_estimate", "tuple.ArrayOfDoublesSketchToEstimatesUDF"),
    (
        "ds_tuple_arrayofdouble_estimate_bounds",
        "tuple.ArrayOfDoublesSketchToEstimateAndErrorBoundsUDF",
    ),
    ("ds_tuple_arrayofdouble_means", "tuple.ArrayOfDoublesSketchToMeansUDF"),
    ("ds_tuple_arrayofdouble_n_retained", "tuple.ArrayOfDoublesSketchToNumberOfRetainedEntriesUDF"),
    ("ds_tuple_arrayofdouble_quantiles_sketch", "tuple.ArrayOfDoublesSketchToQuantilesSketchUDF"),
    ("ds_tuple_arrayofdouble_values", "tuple.ArrayOfDoublesSketchToValuesUDTF"),
    ("ds_tuple_arrayofdouble_variances", "tuple.ArrayOfDoublesSketchToVariancesUDF"),
    ("ds_tuple_doublesummary_sketch", "tuple.DataToDoubleSummarySketchUDAF"),
    ("ds_tuple_doublesummary_union", "tuple.UnionDoubleSummarySketchUDAF"),
    ("ds_tuple_doublesummary_estimate", "tuple.DoubleSummarySketchToEstimatesUDF"),
    ("ds_tuple_doublesummary_percentile", "tuple.DoubleSummarySketchToPercentileUDF"),
    ("ds_freq_sketch", "frequencies.DataToStringsSketchUDAF"),
    ("ds_freq_union", "frequencies.UnionStringsSketchUDAF"),
    ("ds_freq_frequent_items", "frequencies.GetFrequentItemsFromStringsSketchUDTF"),
    ("ds_quantile_strings_sketch", "quantiles.DataToStringsSketchUDAF"),
    ("ds_quantile_strings_stringify", "quantiles.StringsSketchToStringUDF"),
    ("ds_quantile_strings_union", "quantiles.UnionStringsSketchUDAF"),
    ("ds_quantile_strings_n", "quantiles.GetNFromStringsSketchUDF"),
    ("ds_quantile_strings_k", "quantiles.GetKFromStringsSketchUDF"),
    ("ds_quantile_strings_cdf", "quantiles.GetCdfFromStringsSketchUDF"),
    ("ds_quantile_strings_pmf", "quantiles.GetPmfFromStringsSketchUDF"),
    ("ds_quantile_strings_quantile", "quantiles.GetQuantileFromStringsSketchUDF"),
    ("ds_quantile_strings_quantiles", "quantiles.GetQuantilesFromStringsSketchUDF"),
    ("ds_quantile_doubles_sketch", "quantiles.DataToDoublesSketchUDAF"),
    ("ds_quantile_doubles_stringify", "quantiles.DoublesSketchToStringUDF"),
    ("ds_quantile_doubles_union", "quantiles.UnionDoublesSketchUDAF"),
    ("ds_quantile_doubles_n", "quantiles.GetNFromDoublesSketchUDF"),
    ("ds_quantile_doubles_k", "quantiles.GetKFromDoublesSketchUDF"),
    ("ds_quantile_doubles_cdf", "quantiles.GetCdfFromDoublesSketchUDF"),
    ("ds_quantile_doubles_pmf", "quantiles.GetPmfFromDoublesSketchUDF"),
    ("ds_quantile_doubles_quantile", "quantiles.GetQuantileFromDoublesSketchUDF"),
    ("ds_quantile_doubles_quantiles", "quantiles.GetQuantilesFromDoublesSketchUDF"),
];

pub fn class_of(name: &str) -> Option<String> {
    [(GENERIC_PACKAGE, GENERIC), (SKETCH_PACKAGE, SKETCHES)].iter().find_map(
        |(package, functions)| {
            let (_, class) = functions.iter().find(|(other, _)| *other == name)?;
            Some(format!("{package}.{class}"))
        },
    )
}

pub fn names() -> impl Iterator<Item = &'static str> {
    GENERIC.iter().chain(SKETCHES).map(|(name, _)| *name)
}
