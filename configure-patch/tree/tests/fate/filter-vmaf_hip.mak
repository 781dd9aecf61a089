# The features need no model, so these tests run with any build of libvmafhip.
FATE_VMAF_HIP = $(addprefix fate-filter-vmaf_hip-, adm motion psnr_hvs ssim vif)
$(FATE_VMAF_HIP): CMD = refcmp_metadata vmaf_hip=backend=cpu:model=:feature=name=$(@:fate-filter-vmaf_hip-%=%) yuv420p 0.00001

FATE_VMAF_HIP-$(call ALLYES, VMAF_HIP_FILTER TESTSRC2_FILTER FORMAT_FILTER SPLIT_FILTER \
                             AVGBLUR_FILTER METADATA_FILTER WRAPPED_AVFRAME_ENCODER     \
                             NULL_MUXER PIPE_PROTOCOL) += $(FATE_VMAF_HIP)

FATE_FFMPEG += $(FATE_VMAF_HIP-yes)
fate-filter fate-filter-vmaf_hip: $(FATE_VMAF_HIP-yes)
