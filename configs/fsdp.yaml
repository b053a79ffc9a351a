# Swallow 8B with LoRA on four GPUs, with the aspect paper's settings. NOT RUN: no GPU was at hand.
#
#   accelerate launch --config_file configs/fsdp.yaml train.py --task aspect --recipe paper --data D \
#       --backbone tokyotech-llm/Llama-3.1-Swallow-8B-Instruct-v0.5 --gradient_checkpointing --output_dir runs/swallow
#
# For a decoder, `--recipe paper` means LoRA (r 16, alpha 16, dropout 0.05), 2e-5, batch 8 over all GPUs and patience 3.
compute_environment: LOCAL_MACHINE
distributed_type: FSDP
mixed_precision: bf16
num_machines: 1
num_processes: 4
fsdp_config:
  fsdp_version: 1
  fsdp_auto_wrap_policy: TRANSFORMER_BASED_WRAP
  fsdp_transformer_layer_cls_to_wrap: LlamaDecoderLayer
  fsdp_reshard_after_forward: FULL_SHARD
  fsdp_state_dict_type: FULL_STATE_DICT
  # Frozen weights and trained adapters share a layer.
  fsdp_use_orig_params: true
  # The answer head is copied from the language-model head, so every process needs the real weights.
  fsdp_cpu_ram_efficient_loading: false
  fsdp_sync_module_states: true
  fsdp_offload_params: false
