<VMAF version="1.0.0">
  <params qualityWidth="96" qualityHeight="64" />
  <fyi fps="907.90" />
  <frames>
    <frame frameNum="0" psnr_y="39.902119" psnr_cb="45.509198" psnr_cr="44.984123" VMAF_integer_feature_motion_sad_score="0.000000" integer_motion2="0.000000" integer_motion3="2.960289" />
    <frame frameNum="1" psnr_y="38.823827" psnr_cb="44.959533" psnr_cr="43.543442" VMAF_integer_feature_motion_sad_score="2.960289" integer_motion2="2.960289" integer_motion3="2.960289" />
    <frame frameNum="2" psnr_y="37.819613" psnr_cb="43.771539" psnr_cr="42.828840" VMAF_integer_feature_motion_sad_score="2.961843" integer_motion2="2.942296" integer_motion3="2.942296" />
    <frame frameNum="3" psnr_y="36.586360" psnr_cb="43.085670" psnr_cr="41.149594" VMAF_integer_feature_motion_sad_score="2.942296" integer_motion2="2.942296" integer_motion3="2.942296" />
    <frame frameNum="4" psnr_y="35.507189" psnr_cb="41.408141" psnr_cr="40.662881" VMAF_integer_feature_motion_sad_score="2.951410" integer_motion2="2.951410" integer_motion3="2.951410" />
    <frame frameNum="5" psnr_y="34.617752" psnr_cb="41.037176" psnr_cr="39.211235" VMAF_integer_feature_motion_sad_score="2.960214" integer_motion2="2.947177" integer_motion3="2.947177" />
    <frame frameNum="6" psnr_y="33.678173" psnr_cb="39.558343" psnr_cr="38.779774" VMAF_integer_feature_motion_sad_score="2.947177" integer_motion2="2.942158" integer_motion3="2.942158" />
    <frame frameNum="7" psnr_y="32.876622" psnr_cb="39.553240" psnr_cr="37.821719" VMAF_integer_feature_motion_sad_score="2.942158" integer_motion2="2.942158" integer_motion3="2.942158" />
    <frame frameNum="8" psnr_y="32.115013" psnr_cb="38.158601" psnr_cr="37.482959" VMAF_integer_feature_motion_sad_score="2.963200" integer_motion2="2.963200" integer_motion3="2.963200" />
  </frames>
  <pooled_metrics>
    <metric name="psnr_y" min="32.115013" max="39.902119" mean="35.769630" harmonic_mean="35.593432" />
    <metric name="psnr_cb" min="38.158601" max="45.509198" mean="41.893493" harmonic_mean="41.755563" />
    <metric name="psnr_cr" min="37.482959" max="44.984123" mean="40.718285" harmonic_mean="40.572121" />
    <metric name="VMAF_integer_feature_motion_sad_score" min="0.000000" max="2.963200" mean="2.625398" harmonic_mean="1.976688" />
    <metric name="integer_motion2" min="0.000000" max="2.963200" mean="2.621220" harmonic_mean="1.974319" />
    <metric name="integer_motion3" min="2.942158" max="2.963200" mean="2.950141" harmonic_mean="2.950123" />
  </pooled_metrics>
  <aggregate_metrics apsnr_y="35.065297" apsnr_cb="41.239409" apsnr_cr="40.064667" />
</VMAF>
